//! The life of a plan, through the operations that hooks and tools call. The person uses the real commands.

use std::time::Duration;

use drafts_tui::{
    base::{
        caller::{Agent, Caller},
        config::Config,
        id::Id,
        origin::Origin,
        process::Cancel,
    },
    present,
    review::{
        NoVerdict, PlanOutcome, PlanRequest, PlanVerdict, SubmittedPlan, WithoutScreen, Workspace,
    },
    store::Store,
};
use serde_json::json;

use crate::{assert_has, support::Sandbox};

pub const PLAN: &str =
    "# Make jam\n\nPick the plums.\n\nBoil for ten minutes.\n\nLabel the jars.\n";

struct Planner {
    workspace: Workspace,
    has_own_dialog: bool,
}

impl Planner {
    fn new(sandbox: &Sandbox, session: &str) -> Self {
        let caller = Caller::Agent(Agent::named("Claude Code", Some(session.into()), None));
        let workspace = Workspace {
            store: Store::open(&sandbox.data).unwrap(),
            config: Config::default(),
            here: Origin::of_call(&sandbox.project, &caller),
            caller,
        };
        Self {
            workspace,
            has_own_dialog: true,
        }
    }

    fn submit(&self, text: &str) -> SubmittedPlan {
        let request = PlanRequest {
            text,
            prompt: "",
            has_own_dialog: self.has_own_dialog,
        };
        self.workspace.submit_plan(&request).unwrap()
    }

    /// The outcome as it stands, handed over.
    fn collect(&self, plan: SubmittedPlan) -> PlanOutcome {
        let cancel = Cancel::default();
        let outcome = self
            .workspace
            .wait_for_plan(&plan, Duration::ZERO, WithoutScreen::KeepWaiting, &cancel)
            .unwrap();
        self.workspace.record_handed_over(plan, &outcome).unwrap();
        outcome
    }

    fn news(&self) -> Option<String> {
        present::news_for_agent(&self.workspace.take_news().unwrap())
    }

    fn withdraw(&self) -> bool {
        let workspace = &self.workspace;
        let plan = workspace.plans_in_dialog().unwrap().pop();
        plan.is_some_and(|plan| {
            workspace
                .withdraw_plan(plan.draft, plan.submissions)
                .unwrap()
        })
    }
}

fn start() -> (Sandbox, Planner) {
    let sandbox = Sandbox::new();
    let planner = Planner::new(&sandbox, "s1");
    (sandbox, planner)
}

/// Has the person replace some words of draft 1 in their editor.
pub fn edit(sandbox: &Sandbox, old: &str, new: &str) {
    let script = format!("sed 's/{old}/{new}/' \"$1\" > \"$1.new\" && mv \"$1.new\" \"$1\"");
    let editor = format!("sh {}", sandbox.write("editor", script).display());
    let mut command = sandbox.command(&["edit", "1"]);
    assert!(
        command
            .env("EDITOR", editor)
            .output()
            .unwrap()
            .status
            .success()
    );
}

fn approved(outcome: &PlanOutcome) -> &str {
    match &outcome.verdict {
        PlanVerdict::Approved { text, .. } => text,
        other => panic!("{other:?}"),
    }
}

fn plan_with_password(password: &str) -> String {
    format!("{PLAN}\nConnect to postgres://jam:{password}@db.internal/pantry first.\n")
}

#[test]
fn notes_go_back_and_the_next_version_is_a_revision() {
    let (sandbox, planner) = start();
    let first = planner.submit(PLAN);
    sandbox.ok(&["note", "1", "--quote", "ten minutes", "too short"]);
    edit(&sandbox, "plums", "damsons");
    sandbox.ok(&["revise", "1", "be exact"]);
    assert_eq!(planner.news(), None, "the waiting call hands it over");
    assert_has!(
        planner.collect(first),
        "sent plan #1 back",
        "be exact",
        "> ten minutes\ntoo short",
        "+Pick the damsons."
    );
    assert_eq!(planner.news(), None);
    assert!(!planner.withdraw(), "the agent is at work on it");

    let revised = PLAN.replace("ten", "twenty").replace("plums", "damsons");
    let second = planner.submit(&revised);
    assert_eq!(sandbox.column(&["drafts"], "id"), [1]);
    assert_eq!(sandbox.json(&["show", "1"])["notes"][0]["answeredBy"], 3);
    sandbox.ok(&["accept", "1"]);
    assert_eq!(approved(&planner.collect(second)), revised);
    assert_eq!(planner.news(), None);

    planner.submit("# Sell the jam\n");
    assert_eq!(sandbox.column(&["drafts"], "id"), [3]);
}

#[test]
fn the_agent_gets_its_secrets_back_and_the_library_does_not() {
    let (sandbox, planner) = start();
    let text = plan_with_password("Xk29fQ7zLm41");
    let plan = planner.submit(&text);
    edit(&sandbox, "ten", "twelve");
    sandbox.ok(&["accept", "1"]);
    let outcome = planner.collect(plan);
    assert_eq!(approved(&outcome), text.replace("ten", "twelve"));
    assert_has!(outcome, "with edits", "twelve minutes");

    let kept = sandbox.ok(&["show", "2"]);
    assert_has!(kept, "Make jam", "plan", "twelve", "[REDACTED]");
    assert!(!sandbox.ok(&["export"]).contains("Xk29fQ7zLm41"));
}

#[test]
fn a_mask_of_an_earlier_version_never_stands_for_a_later_secret() {
    let (sandbox, planner) = start();
    planner.submit(&plan_with_password("Xk29fQ7zLm41"));
    let later = plan_with_password("Pw83hT5vNc62").replace("db.internal", "other.internal");
    let plan = planner.submit(&later);
    assert_has!(
        sandbox.fails(&["restore", "1", "1"]),
        "[REDACTED-1] is not one"
    );
    edit(&sandbox, "ten", "twelve");
    sandbox.ok(&["accept", "1"]);
    assert_eq!(
        approved(&planner.collect(plan)),
        later.replace("ten", "twelve")
    );
}

#[test]
fn a_verdict_that_was_not_handed_over_comes_as_news() {
    let (sandbox, planner) = start();
    let outcome = planner.collect(planner.submit(PLAN));
    assert_eq!(outcome.verdict, PlanVerdict::NotYet(NoVerdict::TimedOut));
    sandbox.ok(&["revise", "1", "use less sugar"]);
    assert!(!planner.withdraw());
    let news = planner.news().unwrap();
    assert_has!(news, "Sent back #1", "use less sugar", "whole plan again");
    assert!(!news.contains("revise_draft"));

    let plan = planner.submit(&PLAN.replace("Boil", "Add little sugar. Boil"));
    edit(&sandbox, "ten", "twelve");
    sandbox.ok(&["accept", "1"]);
    drop(plan);
    assert!(!planner.withdraw());
    assert_has!(planner.news().unwrap(), "Accepted #1", "[-ten-]{+twelve+}");
}

#[test]
fn the_same_text_again_takes_up_the_wait_or_the_verdict() {
    let (sandbox, planner) = start();
    let text = plan_with_password("Xk29fQ7zLm41");
    let first = planner.submit(&text);
    edit(&sandbox, "ten", "twelve");
    drop(planner.submit(&text));
    sandbox.ok(&["accept", "1"]);
    let replaced = planner.collect(first).verdict;
    assert_eq!(replaced, PlanVerdict::NotYet(NoVerdict::Replaced));

    let outcome = planner.collect(planner.submit(&text));
    assert_eq!(approved(&outcome), text.replace("ten", "twelve"));
    assert_eq!(planner.news(), None);
}

#[test]
fn a_new_version_does_not_replace_edits_that_the_agent_has_not_heard_of() {
    let (sandbox, planner) = start();
    planner.submit(PLAN);
    edit(&sandbox, "plums", "damsons");
    let longer = PLAN.replace("ten", "twenty");
    let outcome = planner.collect(planner.submit(&longer));
    assert_has!(outcome, "Keep these edits", "+Pick the damsons.");
    assert_has!(sandbox.ok(&["show", "1"]), "damsons", "ten minutes");

    // It has heard of them now. If it still drops them, the person sees that as a change.
    planner.submit(&longer);
    assert_has!(sandbox.ok(&["show", "1"]), "twenty", "[-damsons-]{+plums+}");
}

#[test]
fn a_decline_gives_its_reason_and_marks_the_same_plan_later() {
    let (sandbox, planner) = start();
    let plan = planner.submit(PLAN);
    sandbox.ok(&["decline", "1", "--reason", "no plums this year"]);
    assert_has!(
        planner.collect(plan),
        "declined plan #1",
        "no plums this year"
    );
    planner.submit(PLAN);
    assert_has!(sandbox.ok(&["show", "2"]), "much like #1", "no plums");
}

#[test]
fn an_answer_in_the_agents_dialog_withdraws_only_that_plan() {
    let (sandbox, planner) = start();
    let mut with_tool = Planner::new(&sandbox, "s2");
    with_tool.has_own_dialog = false;
    let plan = planner.submit(PLAN);
    with_tool.submit("# Bake bread\n");
    sandbox.ok(&["note", "1", "--quote", "jars", "which jars?"]);

    assert!(!with_tool.withdraw());
    assert!(planner.withdraw());
    assert_eq!(sandbox.column(&["drafts"], "id"), [2]);
    let verdict = planner.collect(plan).verdict;
    assert_eq!(verdict, PlanVerdict::NotYet(NoVerdict::Withdrawn));
    assert_eq!(planner.news(), None);

    planner.submit(&PLAN.replace("ten", "twenty"));
    let draft = sandbox.json(&["show", "1"]);
    assert_eq!(draft["status"], "pending");
    assert_eq!(draft["notes"][0]["comment"], "which jars?");
    assert_eq!(planner.news(), None);

    assert!(planner.withdraw());
    planner.submit("# Paint the shed\n\nBuy green paint.\n");
    assert_eq!(sandbox.column(&["drafts"], "id"), [json!(2), json!(3)]);
}

#[test]
fn a_late_withdrawal_leaves_a_newer_submission_alone() {
    let (_sandbox, planner) = start();
    let draft = planner.submit(PLAN).draft;
    planner.submit(&PLAN.replace("ten", "twenty"));
    assert!(!planner.workspace.withdraw_plan(draft, 1).unwrap());
    assert!(planner.withdraw());
}

#[test]
fn a_late_verdict_comes_with_the_notes_and_says_what_a_mask_is() {
    let (sandbox, planner) = start();
    planner.submit(&plan_with_password("Xk29fQ7zLm41"));
    sandbox.ok(&["note", "1", "--quote", "jars", "use the small ones"]);
    edit(&sandbox, "pantry", "cellar");
    sandbox.ok(&["accept", "1"]);
    assert_has!(
        planner.news().unwrap(),
        "> jars\n    use the small ones",
        "stands for the value that you wrote"
    );

    planner.submit("# Paint the shed\n\nBuy green paint.\n");
    sandbox.ok(&["note", "3", "--quote", "green", "never green"]);
    sandbox.ok(&["decline", "3"]);
    let news = planner.news().unwrap();
    assert_has!(news, "never green", "Do not carry it out");
    assert!(!news.contains("stands for"), "{news}");
}

#[test]
fn edits_made_before_a_decline_are_not_lost_when_it_is_undone() {
    let (sandbox, planner) = start();
    let plan = planner.submit(PLAN);
    edit(&sandbox, "plums", "damsons");
    sandbox.ok(&["decline", "1"]);
    planner.collect(plan);
    sandbox.ok(&["undo"]);
    let outcome = planner.collect(planner.submit(&PLAN.replace("ten", "twenty")));
    assert_has!(outcome, "Keep these edits", "+Pick the damsons.");
}

#[test]
fn a_title_follows_the_heading_until_the_person_changes_it() {
    let (sandbox, planner) = start();
    let title = || sandbox.json(&["show", "1"])["title"].take();
    planner.submit(PLAN);
    let renamed = PLAN.replace("Make jam", "Make jelly");
    planner.submit(&renamed);
    assert_eq!(title(), "Make jelly");

    edit(&sandbox, "^\\(title.*\\)Make jelly", "\\1Autumn work");
    assert_eq!(title(), "Autumn work");
    for minutes in ["twenty", "thirty"] {
        planner.submit(&renamed.replace("ten", minutes));
        assert_has!(sandbox.ok(&["show", "1"]), minutes);
        assert_eq!(title(), "Autumn work");
    }
}

#[test]
fn the_list_calls_it_a_plan() {
    let (sandbox, planner) = start();
    planner.submit(PLAN);
    assert_has!(sandbox.ok(&["drafts"]), "create plan");
}

#[test]
fn compact_erases_the_hash_of_a_decided_plan() {
    let (sandbox, planner) = start();
    planner.submit(PLAN);
    sandbox.ok(&["decline", "1"]);
    sandbox.ok(&["compact", "--yes"]);
    let plan = planner.workspace.store.plan(Id(1)).unwrap().unwrap();
    assert!(!plan.version.has_text(PLAN));
}

fn import(from: &Sandbox, into: &Sandbox) {
    let backup = into.write("backup.jsonl", from.ok(&["export"]));
    into.ok(&["import", backup.to_str().unwrap()]);
}

#[test]
fn a_backup_carries_a_pending_plan_with_its_notes_and_edits() {
    let (sandbox, planner) = start();
    let text = plan_with_password("Xk29fQ7zLm41");
    planner.submit(&text);
    sandbox.propose("", &[crate::support::todo("Buy jars")]);
    sandbox.ok(&["note", "1", "--quote", "jars", "which jars?"]);
    edit(&sandbox, "plums", "damsons");

    let (other, resumed) = start();
    import(&sandbox, &other);
    assert_eq!(other.column(&["drafts"], "title"), ["Make jam", "Buy jars"]);
    let plan = resumed.submit(&text);
    other.ok(&["accept", "1"]);
    let outcome = resumed.collect(plan);
    assert_eq!(approved(&outcome), text.replace("plums", "damsons"));
    assert_has!(outcome, "which jars?");
}

#[test]
fn a_newer_version_from_a_backup_can_be_edited() {
    let (sandbox, planner) = start();
    let text = plan_with_password("Xk29fQ7zLm41");
    planner.submit(&text);
    let other = Sandbox::new();
    import(&sandbox, &other);
    planner.submit(&text.replace("ten", "twenty"));
    import(&sandbox, &other);
    edit(&other, "plums", "damsons");
    assert_has!(other.ok(&["show", "1"]), "twenty", "damsons");
}

#[test]
fn a_text_in_a_backup_must_be_a_plan() {
    let (sandbox, planner) = start();
    planner.submit(PLAN);
    let mut record: serde_json::Value = serde_json::from_str(&sandbox.ok(&["export"])).unwrap();
    record["plan"].take();
    let imported = Sandbox::new().run_with(&["import", "-"], record.to_string());
    assert_has!(imported.fails(), "must be a plan");
}

#[test]
fn a_verdict_is_no_news_at_any_moment_of_its_handing_over() {
    let (sandbox, mut planner) = start();
    let listener = Planner::new(&sandbox, "s1");
    for _ in 0..40 {
        let plan = planner.submit(PLAN);
        sandbox.ok(&["decline", &plan.draft.to_string()]);
        let handing_over = std::thread::spawn(move || {
            planner.collect(plan);
            planner
        });
        while !handing_over.is_finished() {
            assert_eq!(listener.news(), None);
        }
        planner = handing_over.join().unwrap();
    }
}
