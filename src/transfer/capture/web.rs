//! What an agent's own web tools return, whichever agent it is.

use super::Found;
use crate::{
    kind::source::{self, Source, SourceType},
    transfer::incoming::Capture,
};

pub enum WebResult {
    Search {
        query: String,
        text: String,
    },
    /// What a model answered when it was asked about a page. The page itself never reaches us.
    Summary {
        url: String,
        question: String,
        answer: String,
    },
    /// Some of a page's own text, and perhaps all of it.
    Excerpt {
        url: Option<String>,
        title: String,
        text: String,
    },
}

impl WebResult {
    pub(super) fn into_found(self) -> Found {
        match self {
            Self::Search { query, text } => found_search(query, text),
            Self::Summary {
                url,
                question,
                answer,
            } => found_summary(&url, &url, format!("Asked: {question}\n\n{answer}")),
            Self::Excerpt { url, title, text } => found_excerpt(url, &title, text),
        }
    }
}

pub(super) fn found_search(query: String, content: String) -> Found {
    Found {
        source: Source {
            title: source::title_from(&format!("Web search: {query}")),
            content,
            source_type: SourceType::WebSearch,
            ..Source::default()
        },
        capture: Capture::Result,
        key: query,
    }
}

/// Its title says what it is, since every list and every tool gives the title. It stands alone, so it replaces no page.
pub(super) fn found_summary(page: &str, url: &str, content: String) -> Found {
    Found {
        source: Source {
            title: source::title_from(&format!("A model's summary of {page}")),
            content,
            source_type: SourceType::PageSummary,
            source_url: Some(url.to_owned()),
            ..Source::default()
        },
        capture: Capture::Result,
        key: url.to_owned(),
    }
}

fn found_excerpt(url: Option<String>, title: &str, content: String) -> Found {
    let capture = match url {
        Some(_) => Capture::PartOfPage,
        None => Capture::Result,
    };
    Found {
        key: url.clone().unwrap_or_default(),
        source: Source {
            title: source::title_from(title),
            content,
            source_type: SourceType::FetchContent,
            source_url: url,
            ..Source::default()
        },
        capture,
    }
}
