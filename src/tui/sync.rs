//! Loads what the state calls for: the queue, the card under the selection, its page, and the search results.

use std::{
    path::Path,
    sync::{Arc, mpsc::Sender},
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    layout::Areas,
    page::{self, Detail, Recipe},
    runtime::Message,
    state::{App, Lookup, Subject},
    update::Then,
    view::cards,
    worker::Worker,
};
use crate::{
    base::time,
    delta, jobs, present,
    present::card::Card,
    review::{Record, Workspace},
    search::{Engine, Query, Results},
    top_of_mind::{TopOfMind, Trust},
    transfer,
};

/// How often the things that change without a write are looked at: settings files, and jobs falling due.
const SLOW_TICK: Duration = Duration::from_secs(2);

pub struct Loader<'a> {
    workspace: &'a Workspace,
    searcher: Worker<Lookup>,
    typesetter: Worker<Recipe>,
    outside_version: i64,
    last_change: i64,
    /// The lookup last sent, and the state of the store that it was for.
    requested: Option<(Lookup, i64)>,
    card_is_stale: bool,
    slow_tick: Option<Instant>,
}

impl<'a> Loader<'a> {
    pub fn new(workspace: &'a Workspace, messages: &Sender<Message>) -> Result<Self> {
        let (own, mut engine) = (workspace.reopen()?, Engine::default());
        let searcher = Worker::start(messages.clone(), move |lookup: Lookup| -> Then {
            let results = look_up(&own, &mut engine, &lookup);
            crate::host::upkeep::start(&own.store);
            Box::new(move |app| app.on_results(lookup, results))
        });
        let typesetter = Worker::start(messages.clone(), |recipe: Recipe| -> Then {
            let page = page::typeset(&recipe, Detail::Full);
            Box::new(move |app| app.preview.on_page(&recipe, page))
        });
        Ok(Self {
            workspace,
            searcher,
            typesetter,
            outside_version: 0,
            last_change: -1,
            requested: None,
            card_is_stale: true,
            slow_tick: None,
        })
    }

    pub fn reload(&mut self, app: &mut App) -> Result<()> {
        let store = &self.workspace.store;
        self.outside_version = store.outside_version()?;
        let last_change = store.last_change()?;
        if std::mem::replace(&mut self.last_change, last_change) != last_change {
            app.drafts
                .set_sessions(self.workspace.sessions(app.drafts.only)?);
            app.has_items = store.has_items()?;
            app.can_import = !app.has_items && !transfer::pi_data().is_empty();
        }
        app.delta.status = delta::Status::load(store, None)?;
        app.mind.settings = self.top_of_mind();
        self.card_is_stale = true;
        Ok(())
    }

    pub fn refresh(&mut self, app: &mut App) {
        if let Err(error) = self.reload(app) {
            app.fail(&error);
        }
    }

    fn top_of_mind(&self) -> TopOfMind {
        TopOfMind::load(
            Some(&self.workspace.store),
            Path::new(&self.workspace.here.folder),
            Trust::Unknown,
        )
    }

    /// Looks for changes from outside, and says whether the screen needs drawing.
    pub fn tick(&mut self, app: &mut App) -> bool {
        let mut changed = !app.tasks.is_empty();
        app.spinner += usize::from(changed);
        if self
            .workspace
            .store
            .outside_version()
            .is_ok_and(|version| version != self.outside_version)
        {
            self.refresh(app);
            app.on_outside_change();
            changed = true;
        }
        if self.slow_tick.is_none_or(|last| last.elapsed() > SLOW_TICK) {
            self.slow_tick = Some(Instant::now());
            let (settings, neglect) = (
                self.top_of_mind(),
                jobs::neglect(self.workspace, time::now()).ok().flatten(),
            );
            changed |= settings != app.mind.settings || neglect != app.neglected_jobs;
            (app.mind.settings, app.neglected_jobs) = (settings, neglect);
        }
        changed
    }

    pub fn sync(&mut self, app: &mut App) {
        if std::mem::take(&mut app.store_is_stale)
            && self
                .workspace
                .store
                .outside_version()
                .is_ok_and(|version| version != self.outside_version)
        {
            self.refresh(app);
            app.on_outside_change();
        }
        let lookup = (app.lookup(), self.last_change);
        if self.requested.as_ref() != Some(&lookup) {
            self.searcher.request(lookup.0.clone());
            self.requested = Some(lookup);
        }
        let subject = app.subject();
        let is_stored = matches!(subject, Subject::Draft(..) | Subject::Hit(..));
        if std::mem::take(&mut self.card_is_stale) || subject != app.preview.subject || !is_stored {
            let card = self
                .card(app, &subject)
                .unwrap_or_else(|error| cards::failure(&present::explain(&error)));
            app.preview.show(subject, card);
        }
        app.preview.settle();
        let areas = Areas::of(app);
        app.follow_selections(&areas);
        let recipe = app.recipe(areas.page().width);
        if !app.preview.is_made_from(&recipe) {
            let page = page::typeset(&recipe, Detail::Quick);
            if page.is_rough {
                self.typesetter.request(recipe.clone());
            }
            app.preview.set_page(recipe, page);
        }
        app.preview.fit(areas.page().height.into());
    }

    fn card(&self, app: &App, subject: &Subject) -> Result<Arc<Card>> {
        let store = &self.workspace.store;
        Ok(match *subject {
            Subject::Draft(id, revision) => Card::of(
                self.workspace,
                Record::Draft(store.existing_draft(id)?),
                revision,
            )?
            .into(),
            Subject::Hit(id, revision) => {
                Card::of(self.workspace, Record::load(store, id)?, revision)?.into()
            }
            Subject::Waiting => cards::waiting(app).into(),
            Subject::NoHit => cards::no_hit(app).into(),
            Subject::Delta => cards::delta(app),
            Subject::TopOfMind => cards::top_of_mind(app).into(),
        })
    }
}

fn look_up(workspace: &Workspace, engine: &mut Engine, lookup: &Lookup) -> Result<Results> {
    match lookup {
        Lookup::Related(id) => engine.related(&workspace.store, *id),
        Lookup::Query(text, limit) => engine.search(
            &workspace.store,
            &Query::parse(text)?,
            &workspace.here,
            *limit,
        ),
    }
}
