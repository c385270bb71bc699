//! The cards for what is not in the store: an empty queue, Delta, top of mind.

use std::sync::Arc;

use crate::{
    base::text,
    delta::read::Transcript,
    present::card::{Card, Part, Row},
    top_of_mind::Field,
    tui::state::App,
};

fn rows<L: Into<String>>(rows: impl IntoIterator<Item = (L, String)>) -> impl Iterator<Item = Row> {
    rows.into_iter()
        .map(|(label, value)| Row::new(label, value))
}

fn card(header: &str, title: &str, markdown: &str) -> Card {
    let mut parts = vec![Part::Title(title.into())];
    parts.extend((!markdown.is_empty()).then(|| Part::Markdown(markdown.into())));
    Card {
        header: header.to_owned(),
        parts,
        ..Card::default()
    }
}

pub fn failure(message: &str) -> Arc<Card> {
    Card {
        header: "Preview".to_owned(),
        parts: vec![Part::Warning(message.to_owned())],
        ..Card::default()
    }
    .into()
}

pub fn waiting(app: &App) -> Card {
    let key = |action: &str, what: &str| (app.keys.key_of(action), what.to_owned());
    let skipped = app.drafts.queue.pending().count();
    let mut card = match (app.has_items, skipped) {
        _ if app.drafts.is_filtered() => card("Drafts", "No more drafts match the filter", ""),
        (false, 0) => card(
            "Welcome",
            "Nothing to review yet",
            "An agent proposes, and you decide. New drafts appear here as they come.",
        ),
        (true, 0) => card(
            "Drafts",
            "Nothing to review",
            "New drafts appear here as they come.",
        ),
        _ => card(
            "Drafts",
            &format!("{} skipped", text::count(skipped, "draft")),
            "They wait in the list, and new drafts appear as they come.",
        ),
    };
    let mut steps = Vec::from_iter(
        app.can_import
            .then(|| key("import", "import what pi has found so far")),
    );
    steps.extend(
        app.drafts
            .is_filtered()
            .then(|| key("back", "clear the filter")),
    );
    steps.extend(
        app.drafts
            .choices()
            .next()
            .is_some()
            .then(|| key("down", "go back to a draft")),
    );
    steps.extend([
        key("new", "ask the model for drafts"),
        key("blank", "write one by hand"),
    ]);
    steps.extend(app.has_items.then(|| key("search", "search the library")));
    card.push_rows(rows(steps));
    if !app.has_items && skipped == 0 {
        let shell = "From the shell:\n\n- `drafts-tui pi install` connects pi\n- `drafts-tui import PATH` brings in notes\n- `drafts-tui demo` shows a sample review";
        card.parts.push(Part::Markdown(shell.into()));
    }
    card
}

pub fn no_hit(app: &App) -> Card {
    let mut card = card(
        "Search",
        if app.search.answered.is_some() {
            "No hit to show"
        } else {
            "Searching…"
        },
        "",
    );
    let syntax = [
        ("\"a phrase\"", "these words, in this order"),
        ("-word", "without this word"),
        ("kind:todo", "source, todo, bookmark or job"),
        ("type:web_search", "a source type"),
        ("tag:cache", "with this tag"),
        ("project:.", "this project, or one by name"),
        ("since:2w", "newer than an age or a date"),
    ];
    card.push_rows(rows(
        syntax.map(|(form, meaning)| (form, meaning.to_owned())),
    ));
    card
}

pub fn delta(app: &App) -> Arc<Card> {
    if let Some((_, card)) = app.delta.open_transcript() {
        return card.clone();
    }
    if let Some(thread) = app.delta.thread() {
        let mut card = card(
            "Delta thread",
            &thread.title,
            &format!("`{}` reads it.", app.keys.key_of("read-thread")),
        );
        let archived = if thread.archived { "yes" } else { "" };
        card.push_rows(rows([
            ("thread", thread.id.clone()),
            ("summary", thread.summary.clone()),
            ("archived", archived.to_owned()),
        ]));
        return card.into();
    }
    let (title, about) = match (&app.delta.absence, app.delta.status.recording) {
        (Some(Some(absence)), _) => (absence.as_str(), "Everything else works without it."),
        (_, true) => (
            "Recording to Delta",
            "Each pi session, and your verdicts on its drafts, go to one private thread.",
        ),
        (_, false) => (
            "Recording is off",
            "Nothing is queued or sent, unless a pi session turns it on with `/delta on`.",
        ),
    };
    let mut card = card("Delta", title, about);
    card.push_rows(rows(app.delta.status.rows()));
    card.into()
}

pub fn transcript(transcript: &Transcript) -> Card {
    card(
        &format!("Delta thread {}", transcript.id),
        &transcript.title,
        &transcript.text,
    )
}

pub fn top_of_mind(app: &App) -> Card {
    let settings = &app.mind.settings;
    let mut card = card(
        "Top of mind",
        &format!("Top of mind is {}", settings.summary()),
        "",
    );
    settings
        .problems
        .iter()
        .for_each(|problem| card.warn(problem.clone()));
    settings
        .unapproved
        .iter()
        .for_each(|_| card.warn(format!("{} approves it here", app.keys.key_of("approve"))));
    card.push_rows(rows(
        Field::ALL.map(|field| (field.name(), settings.describe(field))),
    ));
    match &settings.content {
        Some(content) => {
            let verb = if settings.is_enabled() { "is sent" } else { "would be sent" };
            let heading = format!("What {verb} · ~{}", text::count(text::rough_tokens(content), "token"));
            card.parts.extend([Part::Heading(heading), Part::Verbatim(content.as_str().into())]);
        }
        None => card.parts.push(Part::Markdown(
            "Standing instructions that the agent is reminded of as it works. Set a text, a file or both.".into(),
        )),
    }
    card
}
