//! Copies of a review's comments and ticks.

use chartroom_model::{Comment, Discussion, Tick};

fn merged<'a>(copies: impl IntoIterator<Item = &'a Discussion>) -> Discussion {
    let mut all = Discussion::default();
    copies.into_iter().for_each(|copy| all.merge(copy));
    all
}

fn comment(id: u8, edition: u32, resolved: bool, text: &str) -> Comment {
    Comment { id: id.to_string(), edition, resolved, text: text.into(), ..Comment::default() }
}

#[test]
fn the_order_of_merging_does_not_matter() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let mut copies = [(); 3].map(|()| {
            let comments =
                (0..4).map(|_| comment(random.u8(..5), random.u32(..3), random.bool(), ["", "a"][random.usize(..2)]));
            let comments = comments.collect();
            let ticks = (0..3).map(|_| Tick {
                object: random.char('a'..='b').into(),
                fingerprint: random.char('a'..='b').into(),
                author: random.char('a'..='b').into(),
                edition: random.u32(1..4),
            });
            Discussion { comments, ticks: ticks.collect(), ..Discussion::default() }
        });
        let first = merged(&copies);
        random.shuffle(&mut copies);
        assert_eq!(merged(&copies), first);
        assert_eq!(merged([&first, &copies[0]]), first);
    }
}

#[test]
fn an_older_copy_undoes_nothing() {
    let of = |comments: &[Comment]| Discussion { comments: comments.into(), ..Discussion::default() };
    let ours =
        of(&[comment(1, 1, true, "resolved"), comment(2, 1, false, ""), comment(3, 0, false, "with its secret")]);
    let theirs =
        of(&[comment(1, 0, false, "resolved"), comment(2, 5, true, "deleted"), comment(3, 0, false, "without")]);
    assert_eq!(merged([&ours, &theirs]), ours);
}
