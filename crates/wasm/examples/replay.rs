//! A native session, for comparing with the wasm one. Reads `[surroundings, requests]` as JSON from standard input,
//! and prints the list of answers.

use std::io;

use chartroom_protocol::{Request, Surroundings};
use chartroom_wasm::FullSession;

fn main() -> io::Result<()> {
    let (surroundings, requests): (Surroundings, Vec<Request>) =
        serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let mut session = FullSession::new(surroundings);
    let answers: Vec<_> = requests.into_iter().map(|request| session.answer(request)).collect();
    println!("{}", serde_json::to_string(&answers)?);
    Ok(())
}
