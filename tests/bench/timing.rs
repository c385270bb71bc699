//! Times in milliseconds, and what is said about many of them.

use std::{
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Result, ensure};

pub fn between(start: Instant, end: Instant) -> f64 {
    end.saturating_duration_since(start).as_secs_f64() * 1000.0
}

pub fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(between(start, Instant::now()))
}

/// A whole process, with its output read through a pipe. It must succeed.
pub fn process(command: &mut Command) -> Result<f64> {
    timed(|| {
        let output = command.stdin(Stdio::null()).output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{:?} failed: {complaint}",
            command.get_args().take(3).collect::<Vec<_>>()
        );
        Ok(())
    })
}

pub fn percentile(mut times: Vec<f64>, percent: usize) -> f64 {
    times.sort_by(f64::total_cmp);
    times
        .get((times.len() * percent).div_ceil(100).saturating_sub(1))
        .copied()
        .unwrap_or(f64::NAN)
}

pub fn median<T>(
    cases: impl IntoIterator<Item = T>,
    time: impl FnMut(T) -> Result<f64>,
) -> Result<f64> {
    Ok(percentile(
        cases.into_iter().map(time).collect::<Result<_>>()?,
        50,
    ))
}

/// Named figures, with one column for each size of input.
#[derive(Default)]
pub struct Table {
    rows: Vec<(String, Vec<(usize, f64)>)>,
    columns: Vec<(usize, String)>,
}

impl Table {
    pub fn start_column(&mut self, size: usize, heading: impl ToString) {
        self.columns.push((size, heading.to_string()));
    }

    pub fn add(&mut self, name: &str, figure: f64) {
        let cell = (self.columns.last().map_or(0, |(size, _)| *size), figure);
        eprintln!("{figure:>10.2}  {name}");
        match self.rows.iter_mut().find(|(own, _)| own == name) {
            Some((_, cells)) => cells.push(cell),
            None => self.rows.push((name.to_owned(), vec![cell])),
        }
    }

    pub fn get(&self, name: &str, size: usize) -> Option<f64> {
        let (_, cells) = self.rows.iter().find(|(own, _)| own == name)?;
        cells
            .iter()
            .find(|(own, _)| *own == size)
            .map(|(_, figure)| *figure)
    }

    /// As Markdown.
    pub fn print(&self) {
        let headings: Vec<&str> = self
            .columns
            .iter()
            .map(|(_, heading)| heading.as_str())
            .collect();
        println!(
            "\n| What | {} |\n|---|{}",
            headings.join(" | "),
            "--:|".repeat(headings.len())
        );
        for (name, _) in &self.rows {
            let cells = self
                .columns
                .iter()
                .map(|(size, _)| self.get(name, *size).map(short).unwrap_or_default());
            println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
        }
    }
}

pub fn short(figure: f64) -> String {
    format!(
        "{figure:.0$}",
        usize::from(figure < 100.0) + usize::from(figure < 2.0)
    )
}
