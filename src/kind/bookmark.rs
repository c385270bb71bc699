//! A bookmark: an address to come back to, perhaps queued for later.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{
    Field, Fields, FieldsExt, Format, Kind, QuickEdit, QuickKey, Role, Spec, State, View, display,
    fields, source, to_fields,
    view::{Contents, Detail, QuickAdd, Test},
};
use crate::{base::text, redact};

const IN_QUEUE: Test = Test::IsTrue("inQueue");

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "bookmark",
    purpose: "a web address to come back to; use only addresses that you were given or are sure of",
    fields: &[
        Field::TITLE,
        Field::prose("url", "url").with_role(Role::Address),
        Field::prose("summary", "summary").with_role(Role::Summary),
        Field::prose("description", "description"),
        Field::prose("category", "category")
            .with_format(Format::Path)
            .filtered_by("category"),
        Field::TAGS,
        Field::prose("mediaType", "media type").filtered_by("media"),
        Field::value("inQueue", "in queue"),
        Field::time("consumedAt", "read at"),
    ],
    states: &[&QUEUED, &UNREAD, &READ],
    state,
    view: Some(View {
        tab: "Reading",
        title: "reading queue",
        rank: 2,
        when_empty: "Nothing is queued for reading.",
        contents: Contents::Matching(IN_QUEUE),
        detail: Detail::Site,
        quick_add: Some(QuickAdd {
            asks_for: "address",
            fields: from_address,
        }),
    }),
    vocabulary: &["category", "tags", "mediaType"],
    spans_projects: true,
    schema: Bookmark::json_schema,
    check: |fields| fields::check_as(fields, tidy),
    identity: |fields| Some(blake3::hash(plain_address(fields.text("url"))?.as_bytes())),
    merge_key: anchor,
    merge,
    ..Spec::PLAIN
};

static QUEUED: State = State {
    names: &["queued", "unread"],
    label: "queued",
    mark: "☐",
    is_settled: false,
    keys: &[(QuickKey::Tick, &FINISH)],
};

static UNREAD: State = State {
    names: &["unread"],
    label: "unread",
    mark: "",
    is_settled: false,
    keys: &[(QuickKey::Tick, &FINISH), (QuickKey::Start, &QUEUE)],
};

static READ: State = State {
    names: &["read"],
    label: "read",
    mark: "☑",
    is_settled: true,
    keys: &[(QuickKey::Tick, &QUEUE)],
};

pub static QUEUE: QuickEdit = QuickEdit {
    name: "queue",
    label: "queue",
    past_tense: "Queued",
    patch: |_| to_fields(json!({"inQueue": true, "consumedAt": null})),
};

pub static FINISH: QuickEdit = QuickEdit {
    name: "finish",
    label: "mark read",
    past_tense: "Marked as read:",
    patch: |now| to_fields(json!({"inQueue": false, "consumedAt": now})),
};

#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Bookmark {
    pub title: String,
    pub url: String,
    /// What the page says, in a sentence or two.
    pub summary: Option<String>,
    /// Why it is worth keeping. Markdown.
    #[serde(default)]
    pub description: String,
    /// A path such as `rust/async`.
    pub category: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Such as read, watch or listen.
    pub media_type: Option<String>,
    /// True puts it in the read-later queue.
    #[serde(default)]
    pub in_queue: bool,
    /// When it was read, in RFC 3339.
    #[schemars(with = "Option<String>")]
    pub consumed_at: Option<Timestamp>,
}

pub fn is_queued(fields: &Fields) -> bool {
    IN_QUEUE.passes(fields)
}

pub fn was_read(fields: &Fields) -> bool {
    !fields.text("consumedAt").is_empty()
}

pub fn category(fields: &Fields) -> &str {
    fields.text("category")
}

fn state(fields: &Fields) -> Option<&'static State> {
    if is_queued(fields) {
        Some(&QUEUED)
    } else if was_read(fields) {
        Some(&READ)
    } else if fields.contains_key("inQueue") {
        Some(&UNREAD)
    } else {
        None
    }
}

/// A bookmark in the queue, with its address for a title.
fn from_address(address: &str) -> Fields {
    to_fields(Bookmark {
        title: source::title_from(address),
        url: address.to_owned(),
        in_queue: true,
        ..Bookmark::default()
    })
}

fn tidy(bookmark: &mut Bookmark) -> Result<()> {
    fields::tidy_heading(&mut bookmark.title, &mut bookmark.tags)?;
    bookmark.url = with_scheme(bookmark.url.trim());
    ensure!(
        plain_address(&bookmark.url).is_some(),
        "url: `{}` is not a web address; write one such as https://example.org/page",
        text::clip(&redact::text(&bookmark.url), 60)
    );
    if let Some(path) = &mut bookmark.category {
        let mut parts: Vec<&str> = path.split('/').map(str::trim).collect();
        parts.retain(|part| !part.is_empty());
        *path = parts.join("/");
    }
    fields::tidy_optional(&mut bookmark.summary);
    fields::tidy_optional(&mut bookmark.category);
    fields::tidy_optional(&mut bookmark.media_type);
    Ok(())
}

/// People leave out `https://`.
fn with_scheme(address: &str) -> String {
    let host = address.split(['/', ':']).next().unwrap_or_default();
    if !address.contains("://") && host.contains('.') && !host.contains('@') {
        format!("https://{address}")
    } else {
        address.to_owned()
    }
}

/// The address without what does not change the page: scheme, `www.`, a final slash, an anchor, trackers, order of parameters.
fn plain_address(address: &str) -> Option<String> {
    let url = Url::parse(address).ok()?;
    if !matches!(url.scheme(), "http" | "https") {
        return None;
    }
    let host = url.host_str()?;
    let host = host.trim_start_matches("www.").trim_end_matches('.');
    let port = url.port();
    let mut path = Vec::new();
    for segment in url.path().trim_end_matches('/').split('/') {
        path.push(percent_encoding::percent_decode_str(segment).decode_utf8_lossy());
    }
    let mut query: Vec<_> = url.query_pairs().collect();
    query.retain(|(name, _)| !is_tracker(name));
    query.sort();
    // In a single-page app the fragment is the page.
    let route = url
        .fragment()
        .filter(|fragment| fragment.starts_with(['/', '!']));
    Some(format!("{host} {port:?} {path:?} {query:?} {route:?}"))
}

/// Many web apps tell their pages apart by the anchor alone, so two anchors are flagged as alike and both kept.
fn anchor(fields: &Fields) -> &str {
    let (_, anchor) = fields.text("url").split_once('#').unwrap_or_default();
    anchor
}

fn is_tracker(parameter: &str) -> bool {
    const TRACKERS: [&str; 5] = ["fbclid", "gclid", "mc_cid", "mc_eid", "igshid"];
    parameter.starts_with("utm_") || TRACKERS.contains(&parameter)
}

/// Two bookmarks become one only when that loses nothing of either.
fn merge(saved: &Fields, new: &Fields) -> Option<Fields> {
    let mut merged = saved.clone();
    for (name, value) in new {
        let old = saved.get(name).unwrap_or(&Value::Null);
        if name == "url" || is_blank(value) || value == old {
            continue;
        }
        match name.as_str() {
            "tags" => merged.set_tags(&[saved.tags(), new.tags()].concat()),
            "title" if title_is_the_address(new) => {}
            "title" if title_is_the_address(saved) => merged.set_title(new.title()),
            _ if is_blank(old) => {
                merged.insert(name.clone(), value.clone());
            }
            _ => return None,
        }
    }
    Some(merged)
}

fn is_blank(value: &Value) -> bool {
    *value == false || display(value).is_empty()
}

fn title_is_the_address(fields: &Fields) -> bool {
    let address = without_scheme(fields.text("url"));
    let title = without_scheme(fields.title());
    match title.strip_suffix('…') {
        Some(start) => start.contains('.') && address.starts_with(start),
        None => title == address,
    }
}

fn without_scheme(address: &str) -> &str {
    match address.split_once("://") {
        Some(("http" | "https", rest)) => rest,
        _ => address,
    }
}

#[cfg(test)]
mod tests {
    use super::plain_address;

    #[test]
    fn trivial_spellings_are_one_address() {
        let plain = plain_address("https://example.org/a~b?x=1&y=2");
        for same in [
            "http://WWW.Example.org/a%7Eb/?y=2&x=1#top",
            "https://example.org:443/a~b?x=1&utm_source=z&y=2",
        ] {
            assert_eq!(plain_address(same), plain, "{same}");
        }
        for other in [
            "https://example.org/A~b?x=1&y=2",
            "https://example.org/a~b?x=2&y=2",
            "https://example.org/a~b?x=1&y=2#/b",
        ] {
            assert_ne!(plain_address(other), plain, "{other}");
        }
    }
}
