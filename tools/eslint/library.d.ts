// What the files of lib/ are given by src/host/library.c.

/** An object of natives. A file says with a cast which of them it uses, and their types. */
declare function binding(name: string): any;
declare function require(name: string): any;

// Modules that are tables in C.
declare module 'console';
declare module 'process';
declare module 'timers';
declare module 'worker_threads';

/** ES2026's, which TypeScript does not declare yet. */
interface Uint8Array<TArrayBuffer> {
  toHex(): string;
  toBase64(options?: { alphabet?: string; omitPadding?: boolean }): string;
}
interface Uint8ArrayConstructor {
  fromHex(text: string): Uint8Array<ArrayBuffer>;
  fromBase64(text: string): Uint8Array<ArrayBuffer>;
}
