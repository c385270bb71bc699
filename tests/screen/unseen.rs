//! Whatever the keys, the delays and the other processes do, no draft is decided unseen.

use std::collections::HashMap;

use crossterm::event::Event;
use drafts_tui::{
    base::id::Id,
    kind::Operation,
    review::{Checked, Edit, Seen, Verdict},
    store::Status,
    tui::message::Write,
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    home_with,
    story::{Story, key},
    support::todo,
};

#[derive(Clone, Debug)]
enum Step {
    Key { after: u64, character: char },
    ToggleLock,
    ToggleSlowReads,
    ToggleFrames,
    OutsideEdit(i64),
    OutsidePropose,
    NoticeChanges,
}

fn step() -> impl Strategy<Value = Step> {
    let delay = prop::sample::select(vec![0, 3, 30, 100, 150, 400, 650, 1000]);
    let character = prop::sample::select("aaaddssjjkuz[:?\r\x1b".chars().collect::<Vec<_>>());
    prop_oneof![
        14 => (delay, character).prop_map(|(after, character)| Step::Key { after, character }),
        1 => Just(Step::ToggleLock),
        1 => Just(Step::ToggleSlowReads),
        1 => Just(Step::ToggleFrames),
        3 => (1..7i64).prop_map(Step::OutsideEdit),
        1 => Just(Step::OutsidePropose),
        2 => Just(Step::NoticeChanges),
    ]
}

/// The title tells a draft and its revision, so the screen's own text says what was seen.
fn title(id: i64, revision: u32) -> String {
    format!("draft<{id}.{revision}>")
}

/// The title under the preview's header.
fn previewed(story: &Story) -> Option<String> {
    let text = story.text();
    let mut rows = text
        .lines()
        .skip(1)
        .take(2)
        .filter_map(|row| row.trim_end_matches('│').rsplit('│').next());
    let title = rows.find(|row| row.contains("draft<"))?;
    Some(title.trim_matches([' ', '▌', '~']).to_owned())
}

fn edit_elsewhere(story: &Story, id: i64) {
    let store = &story.workspace.store;
    let Some(draft) = store
        .draft(Id(id))
        .unwrap()
        .filter(|draft| draft.is_pending())
    else {
        return;
    };
    let next = store
        .revisions(&draft, drafts_tui::store::Bodies::Without)
        .unwrap()
        .len() as u32
        + 1;
    let mut edit = Edit::open(store, Id(id)).unwrap();
    let text = edit.original.replace(&draft.title, &title(id, next));
    edit.save(&story.workspace, &text).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn no_draft_is_decided_unseen(steps in prop::collection::vec(step(), 10..60)) {
        let titles: Vec<String> = (1..=6).map(|id| title(id, 1)).collect();
        let home = home_with(&titles.iter().map(String::as_str).collect::<Vec<_>>());
        let mut story = home.story(100, 30);
        let mut last_id = 6;
        // How often each title was in the preview when a key that can give a verdict was pressed.
        let mut chances: HashMap<String, usize> = HashMap::new();
        for step in steps {
            match step {
                Step::Key { after, character } => {
                    story.wait(after);
                    if "ads:".contains(character) && let Some(title) = previewed(&story) {
                        *chances.entry(title).or_default() += 1;
                    }
                    story.event(Event::Key(key(character)));
                }
                Step::ToggleLock => story.is_locked = !story.is_locked,
                Step::ToggleSlowReads => story.reads_are_slow = !story.reads_are_slow,
                Step::ToggleFrames => story.is_frozen = !story.is_frozen,
                Step::OutsideEdit(id) => edit_elsewhere(&story, id),
                Step::OutsidePropose => {
                    last_id += 1;
                    let operation = Operation::parse(todo(&title(last_id, 1))).unwrap();
                    let checked = Checked::new(&story.workspace.store, operation).unwrap();
                    story.workspace.propose(None, &[checked]).unwrap();
                }
                Step::NoticeChanges => {
                    story.notice_changes();
                }
            }
        }
        story.wait(1000).unlock();

        let mut asked: Vec<(Verdict, Seen)> = Vec::new();
        let mut follows_undo = false;
        for write in story.writes() {
            if let Write::Decide(verdict, drafts) = write {
                let seen = &drafts[0];
                // A pasted undo is taken back by giving the same verdict on the same revision.
                if std::mem::take(&mut follows_undo) && asked.last() == Some(&(*verdict, seen.clone())) {
                    continue;
                }
                let left = chances.entry(title(seen.id.0, seen.revision.unwrap())).or_default();
                prop_assert!(*left > 0, "{:?} was asked for with no key of its own on that draft", write);
                *left -= 1;
                asked.push((*verdict, seen.clone()));
            }
            follows_undo |= matches!(write, Write::Undo(_));
        }
        for id in 1..=last_id {
            let draft = story.workspace.store.existing_draft(Id(id)).unwrap();
            let verdict = match draft.state.status {
                Status::Pending | Status::Withdrawn => continue,
                Status::Accepted => Verdict::Accept,
                Status::Declined => Verdict::Decline,
            };
            prop_assert!(asked.contains(&(verdict, Seen::of(&draft))), "{:?} was decided unseen", draft);
        }
    }
}
