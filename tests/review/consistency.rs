//! Any run of verdicts, changes and undos keeps the store consistent, and undoing it all gives the start back.

use drafts_tui::{
    base::{config::Config, id::Id, origin::Origin},
    kind::{FieldsExt, Operation, to_fields, todo},
    review::{Checked, Consent, Seen, Verdict, Workspace},
    store::{Bodies, Draft, Item, Status, Store},
};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

const IDS: i64 = 14;

fn workspace(folder: &std::path::Path) -> Workspace {
    let workspace = Workspace {
        store: Store::open(folder).unwrap(),
        config: Config::default(),
        here: Origin::default(),
        caller: drafts_tui::base::caller::Caller::of_environment(|_| None),
    };
    let propose = |operations: &[serde_json::Value]| {
        let check = |value: &serde_json::Value| {
            Checked::new(&workspace.store, Operation::parse(value.clone()).unwrap()).unwrap()
        };
        workspace
            .propose(None, &operations.iter().map(check).collect::<Vec<_>>())
            .unwrap();
    };
    propose(&[
        json!({"kind": "todo", "input": {"title": "root", "children": [{"title": "a"}, {"title": "b"}]}}),
    ]);
    workspace
        .decide(Verdict::Accept, &[Seen::current(Id(1))])
        .unwrap();
    workspace.store.compact().unwrap();
    propose(&[
        json!({"kind": "todo", "input": {"title": "new", "parentId": 2, "children": [{"title": "deep"}]}}),
        json!({"kind": "todo", "op": "update", "target": 1, "input": {"status": "done"}}),
        json!({"kind": "todo", "op": "update", "target": 2, "input": {"parentId": 3}}),
        json!({"kind": "todo", "op": "update", "target": 3, "input": {"parentId": 2}}),
        json!({"kind": "todo", "op": "delete", "target": 2}),
        json!({"kind": "source", "input": {"title": "note", "content": "same"}}),
        json!({"kind": "source", "input": {"title": "twin", "content": "same", "tags": ["t"]}}),
    ]);
    workspace
}

fn contents(store: &Store) -> (Vec<Item>, Vec<Draft>) {
    let drafts = (4..=IDS)
        .filter_map(|id| store.draft(Id(id)).unwrap())
        .collect();
    (
        store
            .items_after(None, Id(0), usize::MAX, Bodies::With)
            .unwrap(),
        drafts,
    )
}

fn step(workspace: &Workspace, choice: u8, one: Id, other: Id) {
    let seen = [one, other].map(|id| Seen {
        consent: Consent::Any,
        ..Seen::current(id)
    });
    let before = contents(&workspace.store);
    let outcome = match choice {
        0 | 1 => workspace
            .decide(Verdict::Accept, &seen[..=usize::from(choice)])
            .map(drop),
        2 => workspace.decide(Verdict::Decline, &seen).map(drop),
        3 => workspace.decide(Verdict::Skip, &seen[..1]).map(drop),
        4 => workspace.delete(&[one]).map(drop),
        5 => workspace
            .submit(
                "move",
                Operation::update(todo::KIND, one, to_fields(json!({"parentId": other}))),
            )
            .map(drop),
        _ => workspace
            .plan_undo((choice > 6).then_some(one))
            .and_then(|undo| workspace.undo(&undo))
            .map(drop),
    };
    assert!(
        outcome.is_ok() || contents(&workspace.store) == before,
        "a refusal changed the store"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn any_run_is_consistent_and_can_be_undone(steps in prop::collection::vec((0..9u8, 1..IDS, 1..IDS), 0..40)) {
        let folder = tempfile::tempdir().unwrap();
        let workspace = workspace(folder.path());
        let start = contents(&workspace.store);
        for (choice, one, other) in steps {
            step(&workspace, choice, Id(one), Id(other));
            let (items, drafts) = contents(&workspace.store);
            for item in &items {
                prop_assert!(item.fields.parent().is_none_or(|parent| items.iter().any(|other| other.id == parent)));
                prop_assert!(!workspace.store.is_under(item.id, item.id).unwrap());
                prop_assert!(drafts.iter().all(|draft| draft.id != item.id || draft.state.status == Status::Accepted));
            }
            prop_assert!(drafts.iter().all(|draft| draft.state.item_id.is_some() == (draft.state.status == Status::Accepted)));
        }
        while let Ok(undo) = workspace.plan_undo(None) {
            // Rescuing out of order can leave a tree in the way, which is refused with its reason.
            if let Err(refusal) = workspace.undo(&undo) {
                let reason = format!("{refusal:#}");
                prop_assert!(reason.contains("later"), "{}", reason);
                return Ok(());
            }
        }
        prop_assert_eq!(contents(&workspace.store), start);
    }
}
