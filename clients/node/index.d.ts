/** Each is above 0, and may be Infinity. */
export interface Limits {
  /** The heap, buffers, code and output of one run or session. Default: 128. */
  memoryMb?: number;
  /** Default: 2000. Waiting for a tool or a timer does not count. */
  cpuMs?: number;
  /** Default: 10000. */
  timeoutMs?: number;
  /** Default: 1024. */
  outputKb?: number;
  /** For loading the modules, and again for `setup`. Default: 10000. */
  setupMs?: number;
  /** How many runs may be under way at once. The rest wait their turn. Default: 1024. */
  runs?: number;
  /** How many sessions may be open at once. Default: 10000. */
  sessions?: number;
  /** All runs and sessions together. Default: half of the machine's memory. */
  totalMemoryMb?: number;
}

export interface SandboxOptions {
  /** The npm packages that snippets may load, with their subpaths. */
  modules?: readonly string[];
  /** Where to look for them. Default: the working directory. */
  cwd?: string;
  /** Source that runs once in each process. Every run starts from the state that it leaves. */
  setup?: string;
  /** Functions that snippets call as `await tools.name(...)`. Their arguments come from untrusted code. */
  tools?: Record<string, (...args: any[]) => unknown>;
  /** What `fetch` may reach. Default: nothing. */
  network?: { origins?: readonly string[]; public?: boolean };
  limits?: Limits;
  /** Only interpret. */
  jitless?: boolean;
  /** The `mayfly` program. Default: $MAYFLY_COMMAND, or else `mayfly` on the PATH. */
  command?: string;
  /** Go on even if the system cannot confine the process. */
  allowUnconfined?: boolean;
}

export interface RunOptions {
  /** Cloned, and seen by the snippet as `input`. */
  input?: unknown;
  signal?: AbortSignal;
  /** In place of the sandbox's, for this run. A session keeps its `memoryMb`. */
  limits?: Omit<Limits, 'setupMs' | 'runs' | 'sessions' | 'totalMemoryMb'>;
}

export interface Result<Value = unknown> {
  /** That of the last expression, or of a top-level `return`. */
  value: Value;
  /** All that its console printed. */
  output: string;
}

export type FailureCode = 'threw' | 'syntax' | 'memory' | 'cpu' | 'timeout' | 'output' | 'denied' | 'aborted' | 'closed' | 'crashed';

/** A run that has failed. Its name, message and stack are those of what the snippet threw. */
export class SandboxError extends Error {
  private constructor();
  code: FailureCode;
  /** The `code` of what the snippet threw, if it had one. */
  errorCode?: string | number;
  /** What it had printed by then. */
  output: string;
}

/** One fork, whose runs take turns and keep their state. */
export interface Session {
  run<Value = unknown>(source: string, options?: RunOptions): Promise<Result<Value>>;
  close(): Promise<void>;
}

export class Sandbox {
  private constructor();
  static create(options?: SandboxOptions): Promise<Sandbox>;
  /** Of the process, or undefined between the death of one and the next run. */
  readonly pid: number | undefined;
  /** Runs JavaScript or TypeScript in a fresh fork. */
  run<Value = unknown>(source: string, options?: RunOptions): Promise<Result<Value>>;
  session(): Promise<Session>;
  /** Ends the process. Runs that are under way fail. */
  close(): Promise<void>;
}
