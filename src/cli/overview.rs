//! The top level of `--help`: the commands by job, and the commonest first.

use std::ffi::OsString;

use clap::Command;

struct Group {
    title: &'static str,
    commands: &'static [&'static str],
}

#[rustfmt::skip]
const GROUPS: &[Group] = &[
    Group { title: "Review", commands: &["review", "demo", "drafts", "accept", "revise", "decline", "skip", "undo"] },
    Group { title: "Make drafts", commands: &["ai", "gate", "propose", "wait"] },
    Group { title: "Use the library", commands: &["search", "show", "add", "list", "todo", "bookmark", "job", "delete", "bundle", "meaning"] },
    Group { title: "Change a draft or an item", commands: &["edit", "note", "changes", "revert", "history", "restore"] },
    Group { title: "Work with agents", commands: &["claude", "codex", "pi", "top-of-mind", "capture", "delta", "mcp", "hook"] },
    Group { title: "Look after the store", commands: &["import", "export", "doctor", "stats", "prune", "compact", "reindex"] },
    Group { title: "The program", commands: &["completions", "help"] },
];

/// Grouping takes time, so only a command line that can lead to the overview pays for it.
pub fn may_be_asked_for(arguments: &[OsString]) -> bool {
    let is_no_command = |word: &OsString| word == "help" || word.to_string_lossy().starts_with('-');
    arguments.len() > 1 && arguments[1..].iter().all(is_no_command)
}

/// clap has one heading for all commands, so each group is laid out as a command of its own.
pub fn with_groups(program: Command) -> Command {
    let mut built = program.clone();
    built.build();
    let heading = program.get_styles().get_header();
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n\n".to_owned();
    for group in GROUPS {
        let mut list = Command::new("group")
            .disable_help_subcommand(true)
            .max_term_width(110)
            .help_template("{subcommands}");
        for (place, name) in group.commands.iter().enumerate() {
            if let Some(command) = built.find_subcommand(name) {
                list = list.subcommand(command.clone().display_order(place));
            }
        }
        let rows = list.render_help();
        let title = group.title;
        template.push_str(&format!("{heading}{title}:{heading:#}\n{}\n", rows.ansi()));
    }
    template.push_str(&format!(
        "{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ));
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::GROUPS;
    use crate::cli::args::Cli;

    #[test]
    fn every_command_is_in_one_group() {
        let mut program = Cli::command();
        program.build();
        let shown = program
            .get_subcommands()
            .filter(|command| !command.is_hide_set());
        let mut all: Vec<&str> = shown.map(|command| command.get_name()).collect();
        let mut grouped: Vec<&str> = GROUPS
            .iter()
            .flat_map(|group| group.commands)
            .copied()
            .collect();
        all.sort();
        grouped.sort();
        assert_eq!(grouped, all, "GROUPS must name each command once");
    }
}
