// What the page and its workers send each other.

export interface Job {
	/** The program's name and its arguments. */
	args: string[];
	files: Map<string, Blob>;
	/** Standard input. */
	input?: Blob;
}

export interface Outcome {
	status: number;
	/** The file of -o, or else standard output. */
	output: Blob;
	/** The lines of standard error. */
	messages: string[];
}

/** A failure is the browser's: the program did not get to its end. */
export type Report = { progress: number } | { outcome: Outcome } | { failure: { name: string; message: string } };
