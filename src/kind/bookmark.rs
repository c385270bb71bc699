//! A bookmark: an address to come back to, perhaps queued for later.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Field, Fields, FieldsExt, Kind, QuickEdit, Role, Spec, display, fields, to_fields};

pub static KIND: Kind = Kind(&SPEC);

pub(super) static SPEC: Spec = Spec {
    name: "bookmark",
    purpose: "a web address to come back to; use only addresses that you were given or are sure of",
    fields: &[
        Field::TITLE,
        Field::prose("url", "url").with_role(Role::Address),
        Field::prose("summary", "summary").with_role(Role::Summary),
        Field::prose("description", "description"),
        Field::prose("category", "category"),
        Field::TAGS,
        Field::prose("mediaType", "media type"),
        Field::value("inQueue", "in queue"),
        Field::value("consumedAt", "consumed at"),
    ],
    quick_edits: &[&FINISH, &QUEUE],
    vocabulary: &["category", "tags", "mediaType"],
    spans_projects: true,
    schema: Bookmark::json_schema,
    check: |fields| fields::check_as(fields, tidy),
    identity: |fields| Some(blake3::hash(plain_address(fields.text("url"))?.as_bytes())),
    absorb,
    mark: |fields| match (fields.get("inQueue"), fields.text("consumedAt")) {
        (Some(Value::Bool(true)), _) => "☐",
        (_, "") => "",
        _ => "☑",
    },
    ..Spec::PLAIN
};

pub static QUEUE: QuickEdit = QuickEdit {
    name: "queue",
    patch: |_| to_fields(json!({"inQueue": true, "consumedAt": null})),
};

pub static FINISH: QuickEdit = QuickEdit {
    name: "finish",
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

fn tidy(bookmark: &mut Bookmark) -> Result<()> {
    fields::tidy_heading(&mut bookmark.title, &mut bookmark.tags)?;
    let url = bookmark.url.trim();
    let is_bare_host = !url.contains("://")
        && url
            .split(['/', ':'])
            .next()
            .is_some_and(|host| host.contains('.') && !host.contains('@'));
    bookmark.url = if is_bare_host {
        format!("https://{url}")
    } else {
        url.to_owned()
    };
    ensure!(
        plain_address(&bookmark.url).is_some(),
        "url: is not a web address such as https://example.org/page"
    );
    bookmark.category = bookmark.category.as_ref().map(|path| {
        path.split('/')
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/")
    });
    [
        &mut bookmark.summary,
        &mut bookmark.category,
        &mut bookmark.media_type,
    ]
    .into_iter()
    .for_each(fields::tidy_optional);
    Ok(())
}

/// The address without what does not change the page: scheme, `www.`, a final slash, an anchor, trackers, order of parameters.
fn plain_address(address: &str) -> Option<String> {
    let url = Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let is_tracker = |name: &str| {
        name.starts_with("utm_")
            || ["fbclid", "gclid", "mc_cid", "mc_eid", "igshid"].contains(&name)
    };
    let mut query: Vec<_> = url
        .query_pairs()
        .filter(|(name, _)| !is_tracker(name))
        .collect();
    query.sort();
    let segments = url.path().trim_end_matches('/').split('/');
    let path: Vec<_> = segments
        .map(|part| percent_encoding::percent_decode_str(part).decode_utf8_lossy())
        .collect();
    // In a single-page app the fragment is the page.
    let route = url
        .fragment()
        .filter(|fragment| fragment.starts_with(['/', '!']));
    let host = url
        .host_str()?
        .trim_start_matches("www.")
        .trim_end_matches('.');
    Some(format!(
        "{host} {:?} {path:?} {query:?} {route:?}",
        url.port()
    ))
}

/// Two bookmarks become one only when that loses nothing of either.
fn absorb(saved: &Fields, new: &Fields) -> Option<Fields> {
    let is_just_address = |fields: &Fields| {
        fields
            .text("url")
            .contains(fields.title().trim_end_matches('…'))
            && fields.title().contains('.')
    };
    let mut merged = saved.clone();
    for (name, value) in new {
        let old = saved.get(name).unwrap_or(&Value::Null);
        let is_blank = |value: &Value| *value == false || display(value).is_empty();
        match name.as_str() {
            "tags" => merged.insert(
                name.clone(),
                [saved.list(name), new.list(name)].concat().into(),
            ),
            _ if name == "url" || is_blank(value) || value == old => None,
            "title" if is_just_address(new) => None,
            "title" if is_just_address(saved) => merged.insert(name.clone(), value.clone()),
            _ if is_blank(old) => merged.insert(name.clone(), value.clone()),
            _ => return None,
        };
    }
    Some(merged)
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
