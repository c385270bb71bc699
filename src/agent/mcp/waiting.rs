//! A call that waits for the person, within what its client will put up with.

use std::time::{Duration, Instant};

use anyhow::Result;
use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};
use tokio::{task::spawn_blocking, time::timeout};

use crate::{agent::plan::PlanCall, base::process::Cancel, review::WithoutScreen};

/// Many clients give up after a minute, and not all of them say so. A verdict sent after that would be lost.
const USUAL_LIMIT: Duration = Duration::from_secs(50);
/// Claude Code waits much longer for a tool, and says when it stops.
const CLAUDE_LIMIT: Duration = Duration::from_secs(25 * 60);

const CANCEL_INTERVAL: Duration = Duration::from_millis(20);
const PROGRESS_INTERVAL: Duration = Duration::from_secs(5);
/// A locked store holds up the reply for no longer than this.
const TIME_TO_RECORD: Duration = Duration::from_secs(2);

pub struct Wait<'a> {
    pub context: &'a RequestContext<RoleServer>,
    /// It is set once the client has closed its end.
    pub client_left: &'a Cancel,
    /// The limit in the person's settings.
    pub limit: Option<Duration>,
}

impl Wait<'_> {
    /// Gives the text of the call's result.
    pub async fn for_verdict(&self, call: PlanCall) -> Result<String> {
        let message = call.progress();
        let limit = self.limit();
        let cancel = Cancel::default();
        let mut task = spawn_blocking({
            let cancel = cancel.clone();
            move || call.wait(limit, WithoutScreen::StopWaiting, &cancel)
        });
        let started = Instant::now();
        let mut progress_due = Duration::ZERO;
        let reply = loop {
            if let Ok(ended) = timeout(CANCEL_INTERVAL, &mut task).await {
                break ended??;
            }
            if !self.is_listening() {
                cancel.cancel();
            } else if started.elapsed() >= progress_due {
                self.report_progress(progress_due, &message).await;
                progress_due += PROGRESS_INTERVAL;
            }
        };
        let text = reply.text();
        if self.is_listening() {
            let _ = timeout(
                TIME_TO_RECORD,
                spawn_blocking(|| reply.record_handed_over()),
            )
            .await;
        }
        Ok(text)
    }

    pub fn is_listening(&self) -> bool {
        !self.context.ct.is_cancelled() && !self.client_left.is_cancelled()
    }

    fn limit(&self) -> Duration {
        match self.limit {
            Some(limit) => limit,
            None if super::client::is_claude(self.context) => CLAUDE_LIMIT,
            None => USUAL_LIMIT,
        }
    }

    async fn report_progress(&self, waited: Duration, message: &str) {
        if let Some(token) = self.context.meta.get_progress_token() {
            let progress =
                ProgressNotificationParam::new(token, waited.as_secs_f64()).with_message(message);
            let _ = self.context.peer.notify_progress(progress).await;
        }
    }
}
