// The files that web.mk has esbuild put in the page, each as a string.
declare module "*.txt" {
	const text: string;
	export default text;
}
declare module "*.wasm.gz" {
	const base64: string;
	export default base64;
}
declare module "ranks/*" {
	const text: string;
	export default text;
}
