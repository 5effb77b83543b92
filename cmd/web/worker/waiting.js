// Where WebAssembly can wait for a promise, files are streamed and stored while the program runs. Elsewhere every
// call must give its result at once. So a result here is either a value or a promise of one.

export const canWait = "Suspending" in WebAssembly;

/** @template Value @typedef {Value | Promise<Value>} Soon */

/** @type {<From, To>(value: Soon<From>, next: (value: From) => Soon<To>) => Soon<To>} */
export const after = (value, next) => (value instanceof Promise ? value.then(next) : next(value));
