//! Submitting a plan: as a new draft, or as the next version of its session's last one.

use anyhow::{Context, Result};

use super::{EditedText, PlanOutcome, PlanVerdict, SubmittedPlan, record_own_change};
use crate::{
    base::id::Id,
    kind::{Fields, FieldsExt, source, text},
    review::{
        Refusal, Workspace, correction_of,
        gate::{MaskedText, insert_draft},
    },
    search,
    store::{Action, Draft, NewSession, Plan, PlanVersion, ReviewState, Status, Tx},
};

/// Plans carry this tag, in the queue and in the library.
const TAG: &str = "plan";

pub struct PlanRequest<'a> {
    /// Markdown. Its first line names it.
    pub text: &'a str,
    /// What the person asked the agent for, if that is known.
    pub prompt: &'a str,
    /// The agent asks the person too, during this review or after it. See [`Workspace::withdraw_plan`].
    pub has_own_dialog: bool,
}

/// One call's work, inside its transaction.
struct Submission<'a> {
    workspace: &'a Workspace,
    tx: &'a Tx<'a>,
    session: &'a str,
    request: &'a PlanRequest<'a>,
}

/// The plan that a submission goes on with.
struct Earlier {
    plan: Plan,
    draft: Draft,
    told: ReviewState,
    /// The submitted text, if it is the same as last time.
    repeated: Option<MaskedText>,
}

impl Workspace {
    /// Queues a plan of the calling agent's session. While that session's last plan is pending, this is its next revision,
    /// and answers the notes that the agent has been given. The same text again only takes up the wait.
    ///
    /// A version that would replace edits of which the agent has not heard is not stored. Its outcome is at once that it was
    /// sent back with those edits.
    pub fn submit_plan(&self, request: &PlanRequest) -> Result<SubmittedPlan> {
        let session = self
            .agent_session()
            .context("only an agent's session can submit a plan")?;
        if request.text.trim().is_empty() {
            return Err(Refusal::Invalid("the plan is empty".to_owned()).into());
        }
        let action = Action::by_agent("propose", &self.here.project);
        self.store.write(action, |tx| {
            let submission = Submission {
                workspace: self,
                tx,
                session,
                request,
            };
            match submission.find_earlier()? {
                Some(earlier) => submission.go_on_with(earlier),
                None => submission.start(),
            }
        })
    }
}

fn fields_of(masked: &MaskedText, tags: &[&str]) -> Fields {
    let mut fields = masked.fields();
    fields.set_tags(tags);
    text::set_markdown(&mut fields, true);
    fields
}

fn is_alike(earlier: &Draft, submitted: &MaskedText) -> bool {
    search::titles_are_alike(&earlier.title, submitted.fields().title())
        || search::bodies_are_alike(text::content(&earlier.operation.input), &submitted.text)
}

impl Submission<'_> {
    fn find_earlier(&self) -> Result<Option<Earlier>> {
        let Some(plan) = self.tx.latest_plan(self.session)? else {
            return Ok(None);
        };
        let draft = self.tx.draft(plan.draft)?;
        let (Some(draft), Some(told)) = (draft, self.tx.told(self.session, plan.draft)?) else {
            return Ok(None);
        };
        let masked = MaskedText::new(self.request.text, plan.version.masks.start)?;
        let is_repeat = plan.version.has_text(&masked.text);
        let current = text::content(&draft.operation.input);
        let goes_on = match draft.state.status {
            Status::Pending => true,
            // It is damaged, or `compact` has erased it.
            _ if current.is_empty() => false,
            // The agent asks again for a verdict that has come meanwhile.
            Status::Accepted | Status::Declined => is_repeat && told.status == Status::Pending,
            // Nothing says how the person answered in the agent's dialog, so this may be another plan altogether.
            Status::Withdrawn => is_alike(&draft, &masked),
        };
        Ok(goes_on.then(|| Earlier {
            plan,
            draft,
            told,
            repeated: is_repeat.then_some(masked),
        }))
    }

    fn start(&self) -> Result<SubmittedPlan> {
        let tx = self.tx;
        let first_mask = 1;
        let masked = MaskedText::new(self.request.text, first_mask)?;
        let (checked, content) = masked.prepare(tx, fields_of(&masked, &[TAG]))?;
        let session = NewSession {
            prompt: &masked.secrets.mask_repeats(self.request.prompt),
            origin: &self.workspace.here,
            run: None,
        };
        let session = tx.open_session(session, tx.now)?;
        let id = insert_draft(tx, session, &checked, &content)?;
        self.workspace.note_author(tx, &[tx.existing_draft(id)?])?;
        let version = PlanVersion::new(1, &masked.text, first_mask..masked.next_mask);
        self.record(id, 1, version, masked)
    }

    fn go_on_with(&self, earlier: Earlier) -> Result<SubmittedPlan> {
        let Earlier {
            plan,
            mut draft,
            told,
            repeated,
        } = earlier;
        let submissions = plan.submissions + 1;
        if draft.state.status == Status::Withdrawn {
            draft.state.status = Status::Pending;
            draft.state.skipped = false;
            self.tx.set_draft_state(draft.id, draft.state)?;
            record_own_change(self.tx, self.session, draft.id)?;
        }
        let owes_an_answer = draft.is_pending() && told.send_back.is_some();
        let (masked, first_mask) = match repeated {
            Some(masked) if !owes_an_answer => {
                return self.record(draft.id, submissions, plan.version, masked);
            }
            Some(masked) => (masked, plan.version.masks.start),
            // The earlier secrets are gone, so a mask that came back from an earlier revision must stand for none of these.
            None => {
                let first_mask = plan.version.masks.end;
                (MaskedText::new(self.request.text, first_mask)?, first_mask)
            }
        };
        if let Some(edits) = self.untold_edits(&draft, &told, &masked)? {
            return self.hold_back(draft, edits, masked);
        }
        let mut fields = fields_of(&masked, &draft.operation.input.tags());
        if self.was_renamed(&draft, &plan)? {
            fields.set_title(draft.operation.input.title());
        }
        let (checked, content) = masked.prepare(self.tx, fields)?;
        let revision = self
            .workspace
            .advance_as_author(self.tx, &draft, &told, &checked, &content)?;
        let version = PlanVersion::new(revision, &masked.text, first_mask..masked.next_mask);
        let was_asked_for = owes_an_answer && is_alike(&draft, &masked);
        Ok(SubmittedPlan {
            replaced_title: (!was_asked_for).then_some(draft.title),
            ..self.record(draft.id, submissions, version, masked)?
        })
    }

    /// Whether the person has given the plan a title in place of its first line.
    fn was_renamed(&self, draft: &Draft, plan: &Plan) -> Result<bool> {
        let current = &draft.operation.input;
        // `compact` may have erased that revision.
        let revision = self.tx.revision(draft, plan.version.revision)?;
        let submitted = revision.as_ref().map_or(current, |found| &found.input);
        Ok(current.title() != source::title_from(text::content(submitted)))
    }

    fn untold_edits(
        &self,
        draft: &Draft,
        told: &ReviewState,
        submitted: &MaskedText,
    ) -> Result<Option<EditedText>> {
        if told.revision == draft.state.revision {
            return Ok(None);
        }
        let known = self.tx.revision(draft, told.revision)?;
        let before = match &known {
            Some(known) => text::content(&known.input),
            None => &submitted.text,
        };
        let after = text::content(&draft.operation.input);
        if after == before || after == submitted.text {
            return Ok(None);
        }
        Ok(Some(EditedText {
            before: before.to_owned(),
            after: after.to_owned(),
        }))
    }

    fn hold_back(
        &self,
        mut draft: Draft,
        edits: EditedText,
        masked: MaskedText,
    ) -> Result<SubmittedPlan> {
        let id = draft.id;
        self.workspace.locate_notes(&mut draft)?;
        let outcome = PlanOutcome {
            verdict: PlanVerdict::SentBack {
                correction: correction_of(&draft, |_| true),
                edits: Some(edits),
            },
            told: Some(self.tx.review_state(id)?),
            draft,
        };
        Ok(SubmittedPlan {
            draft: id,
            replaced_title: None,
            submission: 0,
            masked,
            held_back: Some(outcome),
            _waiting: self.tx.attend_as_waiting(&[id])?,
        })
    }

    fn record(
        &self,
        draft: Id,
        submissions: u32,
        version: PlanVersion,
        masked: MaskedText,
    ) -> Result<SubmittedPlan> {
        let plan = Plan {
            draft,
            submissions,
            version,
            is_in_dialog: self.request.has_own_dialog,
        };
        self.tx.put_plan(self.session, &plan)?;
        Ok(SubmittedPlan {
            draft,
            replaced_title: None,
            submission: submissions,
            masked,
            held_back: None,
            _waiting: self.tx.attend_as_waiting(&[draft])?,
        })
    }
}
