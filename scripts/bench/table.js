import { spawnSync } from 'node:child_process';
import { availableParallelism, totalmem } from 'node:os';

/** Markdown. A line that has a `wrong` label meets no target, and one with a target but no `met` was skipped. */
export function tableOf(lines, notes, small) {
  const verdictOf = ({ wrong, met, target }) => {
    if (wrong) return `no: ${wrong} wrong labels`;
    if (!target) return '';
    if (met === undefined) return 'skipped';
    if (small) return 'too small to say';
    return met ? 'yes' : 'no';
  };
  const rows = [
    ['Work', 'assay', 'Beside it', 'Ratio', 'Target', 'Met'],
    Array(6).fill('---'),
    ...lines.map((line) => [line.work, line.assay, line.beside, line.ratio, line.target, verdictOf(line)]),
  ];
  return [rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'), machine(), ...notes].join('\n\n');
}

export const inSeconds = (seconds) => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;

export const inMegabytes = (megabytes) => `${megabytes.toFixed(0)} MB`;

export const inTimes = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 1)} times`;

export const counted = (count) => count.toLocaleString('en-US');

function machine() {
  const docker = spawnSync('docker', ['version', '--format', '{{.Server.Version}}'], { encoding: 'utf8' });
  const engine = docker.status === 0 ? `, Docker ${docker.stdout.trim()}` : '';
  const memory = (totalmem() / 1024 ** 3).toFixed(0);
  return `Measured on ${availableParallelism()} cores and ${memory} GiB, with Node ${process.versions.node}${engine}.`;
}
