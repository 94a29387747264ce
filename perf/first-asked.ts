// A program of its own, since a process asks a question first only once. It prints each question's time.
import { ask, loaded, QUESTIONS, timed } from './quality-questions.ts';

const engine = loaded(process.argv[2], true);
console.log(JSON.stringify(QUESTIONS.map((_, index) => timed(() => ask(engine, index))[1])));
engine.close();
