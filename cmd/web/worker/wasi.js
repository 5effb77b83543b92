// The system calls of WASI (preview 1) that the programs make, on one folder of files.
import { after, canWait } from "./waiting.js";
import { WrittenFile } from "./written_file.js";

/** @import {Soon} from "./waiting.js" */
/** @typedef {import("./blob_file.js").BlobFile | WrittenFile} File */
/** @typedef {{file: File, position: number}} Descriptor */

const [OK, EBADF, EINVAL, ENOENT, ENOSYS] = [0, 8, 28, 44, 52];
const [DIRECTORY, REGULAR_FILE] = [3, 4];
const [SEEK_CUR, SEEK_END] = [1, 2];
const O_CREAT = 1;
const FOLDER_FD = 3;

export class Exit {
	/** @param {number} status */
	constructor(status) {
		this.status = status;
	}
}

/** @type {(file: File, to: Uint8Array, at: number, done?: number) => Soon<number>} */
function readFully(file, to, at, done = 0) {
	while (done < to.length) {
		const more = file.read(to.subarray(done), at + done);
		if (more instanceof Promise) return more.then((count) => readFully(file, to, at, done + count));
		if (!more) break;
		done += more;
	}
	return done;
}

/**
 * @param {object} process
 * @param {string[]} process.args
 * @param {File[]} process.standard input, output and error
 * @param {Map<string, File>} process.folder
 * @param {() => ArrayBuffer} process.memory
 * @param {(file: File, at: number) => void} process.onRead
 * @returns {WebAssembly.ModuleImports}
 */
export function systemCalls({ args, standard, folder, memory, onRead }) {
	/** @type {Map<number, Descriptor>} */
	const open = new Map(standard.map((file, fd) => [fd, { file, position: 0 }]));
	/** @type {File[]} */
	const inodes = [];
	const argBytes = args.map((arg) => new TextEncoder().encode(`${arg}\0`));
	let lastFd = FOLDER_FD;

	/** @type {(at: number, size: number) => Uint8Array} */
	const bytesAt = (at, size) => new Uint8Array(memory(), at, size);
	/** @type {(at: number, size: number) => string} */
	const pathAt = (at, size) => new TextDecoder().decode(bytesAt(at, size)).replace(/^\.\//, "");
	/** @type {(at: number, value: number) => number} */
	const put32 = (at, value) => (new DataView(memory()).setUint32(at, value, true), OK);
	/** @type {(at: number, value: number) => number} */
	const put64 = (at, value) => (new DataView(memory()).setBigUint64(at, BigInt(value), true), OK);

	/** A call may move fewer bytes than it was asked to, so one buffer will do. @type {(at: number, count: number) => Uint8Array} */
	const firstBuffer = (at, count) => {
		const [start, size] = new Uint32Array(memory(), at, 2);
		return size || count === 1 ? bytesAt(start, size) : firstBuffer(at + 8, count - 1);
	};

	/** @type {(how: "read" | "write", fd: number, buffer: Uint8Array, offset: bigint | undefined, result: number) => Soon<number>} */
	const transfer = (how, fd, buffer, offset, result) => {
		const descriptor = open.get(fd);
		if (!descriptor) return EBADF;
		const { file } = descriptor;
		const at = Number(offset ?? descriptor.position);
		const finish = (/** @type {number} */ done) => {
			if (offset === undefined) descriptor.position += done;
			if (how === "read") onRead(file, at + done);
			return put32(result, done);
		};
		if (how === "read") return after(readFully(file, buffer, at), finish);
		return file instanceof WrittenFile ? after(file.write(buffer, at), finish) : EBADF;
	};

	/** @type {(file: File, at: number) => number} */
	const stat = (file, at) => {
		bytesAt(at, 64).fill(0)[16] = REGULAR_FILE;
		put64(at + 8, inodes.indexOf(file) + 1 || inodes.push(file));
		return put64(at + 32, file.size);
	};

	/** @type {(call: (...args: any[]) => unknown) => WebAssembly.ImportValue} */
	const waiting = (call) => (canWait ? new WebAssembly.Suspending(call) : call);

	/** Arguments are numbers, or bigints where they have 64 bits. @type {Record<string, (...args: any[]) => number>} */
	const calls = {
		args_sizes_get: (count, size) => put32(count, args.length) | put32(size, argBytes.reduce((sum, arg) => sum + arg.length, 0)),
		args_get(pointers, at) {
			argBytes.forEach((arg, index) => {
				put32(pointers + 4 * index, at);
				bytesAt(at, arg.length).set(arg);
				at += arg.length;
			});
			return OK;
		},
		environ_sizes_get: (count, size) => put32(count, 0) | put32(size, 0),
		clock_time_get: (_clock, _precision, at) => put64(at, Math.round((performance.timeOrigin + performance.now()) * 1e6)),
		proc_exit(status) {
			throw new Exit(status);
		},

		fd_prestat_get: (fd, at) => (fd === FOLDER_FD ? put32(at, 0) | put32(at + 4, 1) : EBADF),
		fd_prestat_dir_name: (_fd, at) => (bytesAt(at, 1).fill(".".charCodeAt(0)), OK),
		fd_fdstat_get(fd, at) {
			// Every right is granted.
			bytesAt(at, 24).fill(0).fill(0xff, 8)[0] = fd === FOLDER_FD ? DIRECTORY : REGULAR_FILE;
			return OK;
		},
		fd_filestat_get(fd, at) {
			const file = open.get(fd)?.file;
			return file ? stat(file, at) : EBADF;
		},
		fd_seek(fd, offset, whence, at) {
			const descriptor = open.get(fd);
			if (!descriptor) return EBADF;
			const base = whence === SEEK_CUR ? descriptor.position : whence === SEEK_END ? descriptor.file.size : 0;
			return put64(at, (descriptor.position = base + Number(offset)));
		},
		fd_close: (fd) => (open.delete(fd) ? OK : EBADF),
		// A file is always ready.
		poll_oneoff(subscriptions, events, _count, result) {
			bytesAt(events, 32).fill(0).set(bytesAt(subscriptions, 8));
			bytesAt(events + 10, 1).set(bytesAt(subscriptions + 8, 1));
			return put32(result, 1);
		},

		path_open(_fd, _lookup, path, size, flags, _rights, _inherited, _fdFlags, result) {
			if (flags & O_CREAT) folder.set(pathAt(path, size), new WrittenFile());
			const file = folder.get(pathAt(path, size));
			if (!file) return ENOENT;
			open.set(++lastFd, { file, position: 0 });
			return put32(result, lastFd);
		},
		path_filestat_get(_fd, _lookup, path, size, at) {
			const file = folder.get(pathAt(path, size));
			return file ? stat(file, at) : ENOENT;
		},
		path_readlink: () => EINVAL,
		path_rename(_fd, from, fromSize, _toFd, to, toSize) {
			const file = folder.get(pathAt(from, fromSize));
			if (!file) return ENOENT;
			folder.delete(pathAt(from, fromSize));
			folder.set(pathAt(to, toSize), file);
			return OK;
		},
		path_unlink_file: (_fd, path, size) => (folder.delete(pathAt(path, size)) ? OK : ENOENT),
	};

	/** @type {WebAssembly.ModuleImports} */
	const all = {
		...calls,
		fd_read: waiting((fd, at, count, result) => transfer("read", fd, firstBuffer(at, count), undefined, result)),
		fd_write: waiting((fd, at, count, result) => transfer("write", fd, firstBuffer(at, count), undefined, result)),
		fd_pread: waiting((fd, at, count, offset, result) => transfer("read", fd, firstBuffer(at, count), offset, result)),
		fd_pwrite: waiting((fd, at, count, offset, result) => transfer("write", fd, firstBuffer(at, count), offset, result)),
	};
	return new Proxy(all, { get: (known, name) => known[String(name)] ?? (() => ENOSYS) });
}
