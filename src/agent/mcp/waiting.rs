//! A call that waits for the person, within what its client will put up with.

use std::time::{Duration, Instant};

use anyhow::Result;
use rmcp::{RoleServer, model::ProgressNotificationParam, service::RequestContext};
use tokio::{task::spawn_blocking, time::timeout};

use super::client::known_client;
use crate::{
    agent::{hook::Client, plan::PlanCall},
    base::process::Cancel,
    review::WithoutScreen,
};

/// Many clients give up after a minute, and not all of them say so. A verdict sent after that would be lost.
const USUAL_LIMIT: Duration = Duration::from_secs(50);
/// After 120 seconds Claude Code tells the model to work on, and then that our result is no approval.
const CLAUDE_LIMIT: Duration = Duration::from_secs(110);
/// After 30 seconds Codex lets the model go on without the script that called us, whose result may never be read.
const CODEX_LIMIT: Duration = Duration::from_secs(25);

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
    /// When the call came. The client's time runs while the plan is being stored, too.
    pub called_at: Instant,
}

impl Wait<'_> {
    /// Gives the text of the call's result.
    pub async fn for_verdict(&self, call: PlanCall) -> Result<String> {
        let message = call.progress();
        let limit = limit_for(known_client(self.context), self.limit);
        let limit = limit.saturating_sub(self.called_at.elapsed());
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

    async fn report_progress(&self, waited: Duration, message: &str) {
        if let Some(token) = self.context.meta.get_progress_token() {
            let progress =
                ProgressNotificationParam::new(token, waited.as_secs_f64()).with_message(message);
            let _ = self.context.peer.notify_progress(progress).await;
        }
    }
}

/// One setting serves every client, so it cannot lengthen a wait past what a known client allows.
fn limit_for(client: Option<Client>, setting: Option<Duration>) -> Duration {
    let longest = match client {
        Some(Client::Claude) => CLAUDE_LIMIT,
        Some(Client::Codex) => CODEX_LIMIT,
        None => return setting.unwrap_or(USUAL_LIMIT),
    };
    setting.map_or(longest, |setting| setting.min(longest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_setting_lets_a_reply_come_after_a_known_client_has_moved_on() {
        let [short, long] = [5, 600].map(Duration::from_secs);
        for (client, moves_on) in [(Client::Codex, 30), (Client::Claude, 120)] {
            for setting in [None, Some(long)] {
                let latest = limit_for(Some(client), setting) + TIME_TO_RECORD;
                assert!(latest < Duration::from_secs(moves_on), "{client:?}");
            }
            assert_eq!(limit_for(Some(client), Some(short)), short);
        }
        assert_eq!(limit_for(None, Some(long)), long);
    }
}
