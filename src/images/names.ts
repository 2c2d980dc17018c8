// No registry can claim this prefix, so an image that went missing is never fetched from a stranger.
const OWN_PREFIX = 'localhost/assay/';

/** The name of what assay builds for a repo or a task, from the hash of its inputs. */
export function builtName(subject: string, identity: string): string {
  const words = subject.toLowerCase().match(/[a-z0-9]+/g) ?? ['repo'];
  return `${OWN_PREFIX}${words.join('-').slice(0, 80).replace(/-$/, '')}:${identity}`;
}

/** The name of a layer that tasks share: base, environment or source. */
export function layerName(layer: string, key: string): string {
  return `${OWN_PREFIX}layers/${layer}:${key}`;
}

export function isBuiltName(name: string): boolean {
  return name.startsWith(OWN_PREFIX);
}

/** The layer that a name from `layerName` holds. */
export function layerOf(name: string): string | undefined {
  return isBuiltName(name) ? /\/layers\/(\w+):/.exec(name)?.[1] : undefined;
}

/** A built image's name in a registry. The tag is the same hash, so the image keeps its identity. */
export function nameInRegistry(name: string, registry: string): string {
  return `${registry.replace(/\/$/, '')}/${name.slice(OWN_PREFIX.length)}`;
}

/** A name without its tag and digest. */
export function repositoryOf(name: string): string {
  return name.replace(/@.*/, '').replace(/:[^:/]*$/, '');
}

/** A name as Docker lists it. Podman spells out the default registry, and people leave out the default tag. */
export function shortName(name: string): string {
  const short = name.replace(/^(?:index\.)?docker\.io\/(?:library\/)?/, '');
  return repositoryOf(short) === short ? `${short}:latest` : short;
}
