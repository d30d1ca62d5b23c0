// The blocking calls of node:fs, and their errors. The expected values are Node 26's.
'use strict';
const { gives } = require('./fixtures/gives');
const fs = require('node:fs');
const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/mayfly-`);
process.chdir(folder);
process.on('exit', () => fs.rmSync(folder, { recursive: true }));
const local = (path) => path.replace(fs.realpathSync('.'), '');
const using = (flags, action, fd = fs.openSync('f', flags)) => [action(fd), fs.closeSync(fd)][0];
gives(() => [fs.writeFileSync('f', 'é'), fs.appendFileSync('f', '21', 'hex'), fs.readFileSync('f'), fs.readFileSync('f', 'latin1'), fs.readFileSync(Buffer.from('f'), { encoding: 'utf8' })],
  "[ undefined, undefined, <Buffer c3 a9 21>, 'Ã©!', 'é!' ]");
gives(() => using('r+', (fd, b = Buffer.alloc(4)) => [fs.writeSync(fd, 'ab', 3), fs.writeSync(fd, Buffer.from('xyz'), 1, 1), fs.readSync(fd, b, 1, 3, 2), b, fs.readSync(fd, b, { length: 1 }), fs.fstatSync(fd).size, fs.readFileSync(fd)]),
  '[ 2, 1, 3, <Buffer a9 21 61 62>, 1, 5, <Buffer 21 61 62> ]');
gives(() => ((big) => [fs.writeFileSync('big', big), fs.readFileSync('big').equals(big), fs.truncateSync('big', 1), fs.statSync('big', { bigint: true }).size])(Buffer.alloc(3e6, 'abc')),
  '[ undefined, true, undefined, 1n ]');
gives(() => [local(fs.mkdirSync('d/e/g', { recursive: true })), fs.mkdirSync('d/e', { recursive: true }), fs.copyFileSync('f', 'd/c'), fs.symlinkSync('c', 'd/l'), fs.renameSync('big', 'd/e/b')],
  "[ 'd', undefined, undefined, undefined, undefined ]");
gives(() => [fs.readdirSync('d'), fs.readdirSync('d', { recursive: true }).sort(), fs.readdirSync('d', { withFileTypes: true }).map((e) => [e.name, e.parentPath, e.isFile(), e.isSymbolicLink()])],
  "[ [ 'c', 'e', 'l' ], [ 'c', 'e', 'e/b', 'e/g', 'l' ], [ [ 'c', 'd', true, false ], [ 'e', 'd', false, false ], [ 'l', 'd', false, true ] ] ]");
gives(() => [fs.readlinkSync('d/l'), local(fs.realpathSync('d/l')), fs.lstatSync('d/l').isSymbolicLink(), fs.statSync('d/l').isFile(), fs.existsSync('no'), fs.existsSync(1), fs.statSync('no', { throwIfNoEntry: false })],
  "[ 'c', '/d/c', true, true, false, false, undefined ]");
gives(() => [fs.chmodSync('f', '600'), fs.utimesSync('f', 1, new Date(2500)), fs.statSync('f').mode.toString(8), fs.statSync('f').mtime, Object.keys(fs.statSync('f'))],
  "[ undefined, undefined, '100600', 1970-01-01T00:00:02.500Z, [ 'dev', 'mode', 'nlink', 'uid', 'gid', 'rdev', 'blksize', 'ino', 'size', 'blocks', 'atimeMs', 'mtimeMs', 'ctimeMs', 'birthtimeMs' ] ]");
gives(() => fs.readFileSync('no'), "Error ENOENT: ENOENT: no such file or directory, open 'no'");
gives(() => fs.readFileSync('d'), 'Error EISDIR: EISDIR: illegal operation on a directory, read');
gives(() => fs.readFileSync('f', 'nope'),
  "TypeError ERR_INVALID_ARG_VALUE: The argument 'encoding' is invalid encoding. Received 'nope'");
gives(() => fs.readFileSync({}),
  'TypeError ERR_INVALID_ARG_TYPE: The "path" argument must be of type string or an instance of Buffer or URL. Received an instance of Object');
gives(() => fs.statSync('a\0'),
  "TypeError ERR_INVALID_ARG_VALUE: The argument 'path' must be a string, Uint8Array, or URL without null bytes. Received 'a\\x00'");
gives(() => fs.writeFileSync('f', 1),
  'TypeError ERR_INVALID_ARG_TYPE: The "data" argument must be of type string or an instance of Buffer, TypedArray, or DataView. Received type number (1)');
gives(() => fs.writeFileSync('f', '', { flag: 'wx' }), "Error EEXIST: EEXIST: file already exists, open 'f'");
gives(() => fs.openSync('f', 'q'), "TypeError ERR_INVALID_ARG_VALUE: The argument 'flags' is invalid. Received 'q'");
gives(() => fs.fstatSync(9999), 'Error EBADF: EBADF: bad file descriptor, fstat');
gives(() => fs.closeSync(-1),
  'RangeError ERR_OUT_OF_RANGE: The value of "fd" is out of range. It must be >= 0 && <= 2147483647. Received -1');
gives(() => fs.mkdirSync('d'), "Error EEXIST: EEXIST: file already exists, mkdir 'd'");
gives(() => fs.mkdirSync('f/x', { recursive: true }), "Error ENOTDIR: ENOTDIR: not a directory, mkdir 'f/x'");
gives(() => fs.readdirSync('f'), "Error ENOTDIR: ENOTDIR: not a directory, scandir 'f'");
gives(() => fs.renameSync('no', 'x'), "Error ENOENT: ENOENT: no such file or directory, rename 'no' -> 'x'");
gives(() => fs.copyFileSync('f', 'd/c', fs.constants.COPYFILE_EXCL),
  "Error EEXIST: EEXIST: file already exists, copyfile 'f' -> 'd/c'");
gives(() => fs.accessSync('no'), "Error ENOENT: ENOENT: no such file or directory, access 'no'");
gives(() => fs.rmdirSync('d'), "Error ENOTEMPTY: ENOTEMPTY: directory not empty, rmdir 'd'");
gives(() => fs.rmSync('d'), 'SystemError ERR_FS_EISDIR: Path is a directory: rm returned EISDIR (is a directory) d');
gives(() => fs.rmSync('no'), "Error ENOENT: ENOENT: no such file or directory, lstat 'no'");
gives(() => fs.stat('f'),
  'TypeError ERR_INVALID_ARG_TYPE: The "cb" argument must be of type function. Received undefined');
gives(() => [fs.rmSync('no', { force: true }), fs.rmSync('d', { recursive: true }), fs.unlinkSync('f'), fs.readdirSync('.')],
  '[ undefined, undefined, undefined, [] ]');
