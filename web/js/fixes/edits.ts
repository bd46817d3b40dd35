// Asks a worker of its own for fixes and migrations, so that neither typing nor the findings wait for them.
// The types are those of crates/protocol/src/fixes.rs.
import type { Answer, Engine } from "../engine.js";
import { EditDialog, type Preview } from "./dialog.js";

/** The values and flags, and whether they are under review. */
type Subject = [proposal: unknown, isUpgrade: boolean];

/** A finding's message and the file that it points to first, which together tell it from the others. */
type Named = [message: string, file: string | undefined];

/** What the user asked to see, as `Choice` in web/src/effects/fixes.rs. */
type Choice = "fixAll" | "migrate" | { fix: Named };

/** The files that change, each with its name and text, and the sentence for Undo. */
type Accepted = [files: [string, string][], message: string];

interface Offer {
  finding: { message: string; path?: string; at: { file: string }[]; fix: { title: string } };
  preview: Preview;
}

const GAVE_WAY = "The search gave way to a dialog.";

/** The search for the inputs on show. */
let search: { engine: Engine; answer: Promise<Answer<Offer[]>>; isRunning: boolean } | undefined;

function ask<T>(engine: Engine, [proposal, isUpgrade]: Subject, task: string): Promise<Answer<T>> {
  return engine.ask({ full: { fixes: { task, proposal, isUpgrade } } });
}

function offers(engine: Engine, subject: Subject): Promise<Answer<Offer[]>> {
  const run = async (): Promise<Answer<Offer[]>> => {
    const answer = await ask<Offer[]>(engine, subject, "offer");
    if (search !== own) return answer;
    if (answer.Err?.message === GAVE_WAY) return run();
    own.isRunning = false;
    // A worker that failed may do better at the next click.
    if (answer.Err) search = undefined;
    return answer;
  };
  const own: NonNullable<typeof search> = (search ??= { engine, answer: run(), isRunning: true });
  return own.answer;
}

/** The findings that have a fix. */
export async function findFixes(engine: Engine, subject: Subject): Promise<unknown[]> {
  return (await offers(engine, subject)).Ok?.map(({ finding }) => finding) ?? [];
}

/** Ends the search, since the inputs have changed. */
export function forgetFixes(): void {
  if (search?.isRunning) search.engine.stop("The chart or the values have changed meanwhile.");
  search = undefined;
}

async function showFix(dialog: EditDialog, answer: Promise<Answer<Offer[]>>, [message, file]: Named): Promise<string> {
  const { Ok: found, Err: problem } = await answer;
  const offer = found?.find(({ finding }) => finding.message === message && finding.at[0]?.file === file);
  if (offer) dialog.show({ ...offer.preview, summary: offer.finding.fix.title }, message);
  else dialog.fail(problem?.message ?? "This fix no longer applies, since the chart or the values have changed.");
  return `Fixed ${offer?.finding.path ?? "the values"}.`;
}

async function showTask(dialog: EditDialog, engine: Engine, subject: Subject, task: string): Promise<void> {
  if (search?.isRunning) engine.stop(GAVE_WAY);
  engine.onStep = (step): void => dialog.advance(step);
  dialog.onStop = (): void => engine.stop("You stopped it.");
  const answer = await ask<Preview>(engine, subject, task);
  if (answer.Err) dialog.fail(answer.Err.message);
  else dialog.show(answer.Ok);
}

/** Shows an edit, and gives it if the user accepts it. */
export async function chooseEdit(engine: Engine, subject: Subject, choice: Choice): Promise<Accepted | undefined> {
  let dialog: EditDialog;
  let message: string | Promise<string>;
  if (typeof choice === "string") {
    dialog = new EditDialog(choice === "migrate" ? "Migrate values" : "Fix all");
    message = choice === "migrate" ? "Migrated the values." : "Made the fixes.";
    void showTask(dialog, engine, subject, choice);
  } else {
    dialog = new EditDialog("Fix");
    message = showFix(dialog, offers(engine, subject), choice.fix);
  }
  const accepted = await dialog.closed;
  return accepted && [accepted.files.map(({ name, text }) => [name, text]), await message];
}
