//! A native worker, for comparing with the wasm one. Reads `[env, requests]` as JSON from standard input,
//! and prints the list of answers.

use std::io;

use chartroom_model::RenderEnv;
use chartroom_protocol::Request;
use chartroom_wasm::FullWorker;

fn main() -> io::Result<()> {
    let (env, requests): (RenderEnv, Vec<Request>) = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let mut worker = FullWorker::new(env);
    let answers: Vec<_> = requests.into_iter().map(|request| worker.answer(request)).collect();
    println!("{}", serde_json::to_string(&answers)?);
    Ok(())
}
