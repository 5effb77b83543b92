// JavaScript Promise Integration, which TypeScript does not describe yet.
declare namespace WebAssembly {
	const Suspending: new (call: Function) => ImportValue;
	function promising(call: Function): () => Promise<void>;
}
