//! Giving a revised text the line ends of the original. Editors and models change them without being asked.

use std::time::{Duration, Instant};

use similar::{Algorithm, capture_diff_slices_deadline};

/// After this, the lines that are still unmatched get the text's usual ending.
const TIME_TO_MATCH: Duration = Duration::from_secs(1);

const LINE_END: [char; 2] = ['\r', '\n'];

/// A line that is kept or reworded ends as it did, and a new one as most lines do. The text ends in a line break only if the
/// original does.
pub fn as_in(original: &str, revised: &str) -> String {
    // Carriage returns at the very end belong to no line.
    let (original, tail) = original.split_at(original.trim_end_matches('\r').len());
    let revised = revised.trim_end_matches('\r');

    let old = Lines::of(original);
    let usual = old.usual_ending();
    let has_final_break = original.ends_with('\n');
    let mut new = if has_final_break {
        Lines::of(revised)
    } else {
        Lines::of(revised.trim_end_matches(LINE_END))
    };
    new.endings.fill(usual);
    if original.contains('\r') {
        copy_endings(&old, &mut new);
    }
    if !has_final_break && let Some(last) = new.endings.last_mut() {
        *last = "";
    }

    let mut text = String::with_capacity(revised.len());
    for (body, ending) in new.bodies.iter().zip(&new.endings) {
        text.push_str(body);
        text.push_str(ending);
    }
    text + tail
}

fn copy_endings<'a>(old: &Lines<'a>, new: &mut Lines<'a>) {
    let deadline = Some(Instant::now() + TIME_TO_MATCH);
    for step in capture_diff_slices_deadline(Algorithm::Myers, &old.bodies, &new.bodies, deadline) {
        for (from, to) in step.old_range().zip(step.new_range()) {
            if old.endings[from].ends_with('\n') {
                new.endings[to] = old.endings[from];
            }
        }
    }
}

struct Lines<'a> {
    bodies: Vec<&'a str>,
    endings: Vec<&'a str>,
}

impl<'a> Lines<'a> {
    fn of(text: &'a str) -> Self {
        let mut bodies = Vec::new();
        let mut endings = Vec::new();
        for line in text.split_inclusive('\n') {
            let body = line.trim_end_matches(LINE_END);
            bodies.push(body);
            endings.push(&line[body.len()..]);
        }
        Self { bodies, endings }
    }

    fn usual_ending(&self) -> &'static str {
        let count = |wanted| self.endings.iter().filter(|own| **own == wanted).count();
        if count("\r\n") > count("\n") {
            "\r\n"
        } else {
            "\n"
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_line_ends_as_it_did() {
        for (original, revised, expected) in [
            ("a\r\nb\r\n", "a\nnew\nb", "a\r\nnew\r\nb\r\n"),
            ("a\nb", "a\r\nb\nc\n", "a\nb\nc"),
            ("a\nb\r\nc\n", "x\na\nb\n", "x\na\nb\r\n"),
            ("a\n\nb", "a\n\n", "a"),
            ("1%\r2%\n", "1%\r3%\n", "1%\r3%\n"),
        ] {
            assert_eq!(as_in(original, revised), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]
        #[test]
        fn a_text_that_lost_only_its_line_ends_gets_them_back(text in "a[ab\r\n]{0,30}") {
            prop_assert_eq!(&as_in(&text, &text), &text);
            prop_assert_eq!(&as_in(&text, &text.replace("\r\n", "\n")), &text);
        }
    }
}
