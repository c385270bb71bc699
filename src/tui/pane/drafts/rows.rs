//! The rows of the drafts pane, and which sessions get a heading.

/// A session with no more drafts than this is small.
const SMALL_SESSION: usize = 2;
/// This many small sessions in a row share one heading, so that headings cannot crowd out a backlog's drafts.
const SHORTEST_SHARED_RUN: usize = 3;

/// Sessions and drafts are indexes into the queue.
#[derive(Clone, Copy, Debug)]
pub enum Row {
    Heading {
        session: usize,
    },
    /// It stands for `count` small sessions, from `first` on.
    SharedHeading {
        first: usize,
        count: usize,
    },
    SkippedEarlier,
    Draft {
        session: usize,
        draft: usize,
    },
}

/// The rows of one session's drafts.
pub struct Group {
    pub session: usize,
    pub drafts: Vec<Row>,
}

impl Group {
    fn is_small(&self) -> bool {
        self.drafts.len() <= SMALL_SESSION
    }
}

pub fn with_headings(groups: &[Group]) -> Vec<Row> {
    let mut rows = Vec::new();
    for run in groups.chunk_by(|one, next| one.is_small() && next.is_small()) {
        let is_shared = run.len() >= SHORTEST_SHARED_RUN;
        if is_shared {
            rows.push(Row::SharedHeading {
                first: run[0].session,
                count: run.len(),
            });
        }
        for group in run {
            if !is_shared {
                rows.push(Row::Heading {
                    session: group.session,
                });
            }
            rows.extend(&group.drafts);
        }
    }
    rows
}

/// The row at which each session starts. The drafts that were skipped earlier count as one.
pub fn session_starts(rows: &[Row]) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut previous = None;
    for (index, row) in rows.iter().enumerate() {
        match *row {
            Row::SkippedEarlier => {
                starts.push(index);
                break;
            }
            Row::Draft { session, .. } if previous != Some(session) => {
                starts.push(index);
                previous = Some(session);
            }
            Row::Draft { .. } | Row::Heading { .. } | Row::SharedHeading { .. } => {}
        }
    }
    starts
}
