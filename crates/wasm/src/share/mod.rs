//! Reviews on their way to and from other people.

mod trial;

use std::rc::Rc;

use chartroom_model::Review;
use chartroom_protocol::{Download, Parcel, Problem, Received, Sending, Shared};
use chartroom_share::{Clues, Document, Published, Redactor};

use self::trial::{Bench, Trial};

/// Leaves out the secrets, and packs the rest. `shown` is the review that the sender has seen, if it was made elsewhere.
pub fn send(Sending { shared, downloads, kept }: &Sending, shown: Option<&Review>) -> Result<Parcel, Problem> {
    let published: Vec<_> = downloads.iter().filter_map(|download| Published::new(download).ok()).collect();
    let named = Document::new(shared, &published).addresses();
    let published: Vec<_> = published.into_iter().filter(|chart| named.contains(&chart.address)).collect();

    let mut bench = Bench::new();
    let real = bench.try_out(shared);
    let public = published.iter().map(|chart| chart.files.clone()).collect();
    let clues =
        Clues { traced: real.traced.clone(), published: public, split_set: chartroom_chart::Setting::from_field };
    let mut redactor = Redactor::new(shared, clues, kept);
    let mut sent = redactor.apply(shared);
    let mut stood_in = None;
    if sent != *shared {
        let first = bench.try_out(&sent);
        real.manifests.iter().zip(&first.manifests).for_each(|(real, stood_in)| redactor.learn(real, stood_in));
        let last = redactor.apply(shared);
        stood_in = Some(if last == sent { first } else { bench.try_out(&last) });
        sent = last;
    }
    let received = stood_in.as_ref().unwrap_or(&real);
    restamp(&mut sent, &real, received);

    let file = Document::new(&sent, &[]).to_file().map_err(|error| Problem::new(format!("This review {error}.")))?;
    let link = Document::new(&sent, &published);
    Ok(Parcel {
        fragment: link.to_fragment().unwrap_or_default(),
        addresses: link.addresses(),
        file: file.into(),
        suspects: redactor.suspects(),
        caveat: received.caveat(&real, shown).unwrap_or_default(),
    })
}

/// A fingerprint covers secrets too. So ticks get those that the reader will see, and any that no longer holds stays
/// behind.
fn restamp(sent: &mut Shared, real: &Trial, received: &Trial) {
    let [real, received] = [real, received].map(Trial::fingerprints);
    Rc::make_mut(&mut sent.discussion).ticks.retain_mut(|tick| {
        let Some(theirs) = received.get(&tick.object) else { return false };
        let holds = [Some(theirs), real.get(&tick.object)].contains(&Some(&tick.fingerprint));
        tick.fingerprint.clone_from(theirs);
        holds
    });
}

/// Reads a link or a file. The message of an error follows its name.
pub(crate) fn receive(data: &[u8], downloads: &[Download]) -> Result<Received, Problem> {
    let document = Document::read(data).map_err(Problem::new)?;
    let mut needs = document.addresses();
    needs.retain(|address| downloads.iter().all(|(known, _)| known != address));
    if !needs.is_empty() {
        return Ok(Received { needs, ..Received::default() });
    }
    let published: Result<Vec<_>, _> = downloads.iter().map(Published::new).collect();
    let shared = published.and_then(|published| document.open(&published)).map_err(Problem::new)?;
    Ok(Received { needs, shared })
}
