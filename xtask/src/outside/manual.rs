//! Reads a page of the manual as steps that a reader would take.
//!
//! A block whose first line is a comment that holds only a path is that file. In a `console` block,
//! `$ ` begins a command, and the lines after it are some of those that it prints.

use anyhow::{Context, Result, bail, ensure};

#[derive(Debug, PartialEq, Eq)]
pub enum Step<'a> {
    Write {
        path: &'a str,
        text: &'a str,
    },
    Run {
        command: &'a str,
        prints: Vec<&'a str>,
    },
}

pub fn steps(page: &str) -> Result<Vec<Step<'_>>> {
    let mut steps = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').context("a block is empty")?;
        if language == "console" {
            steps.extend(commands(text)?);
        } else if let Some(path) = path_of(text) {
            steps.push(Step::Write { path, text });
        } else {
            // rustdoc runs `rust` blocks. It would pass over this one.
            ensure!(language != "rs", "this block has no path:\n{text}");
        }
    }
    let has_command = steps.iter().any(|step| matches!(step, Step::Run { .. }));
    ensure!(has_command, "it has no `console` block");
    Ok(steps)
}

fn commands(text: &str) -> Result<Vec<Step<'_>>> {
    let mut steps = Vec::new();
    for line in text.lines() {
        match (line.strip_prefix("$ "), steps.last_mut()) {
            (Some(command), _) => steps.push(Step::Run {
                command,
                prints: Vec::new(),
            }),
            (None, Some(Step::Run { prints, .. })) => prints.push(line),
            (None, _) => bail!("no command comes before {line:?}"),
        }
    }
    Ok(steps)
}

fn path_of(text: &str) -> Option<&str> {
    match text.lines().next()?.split(' ').collect::<Vec<&str>>()[..] {
        ["#" | "//", path] | ["/*", path, "*/"] if path.contains('/') => Some(path),
        _ => None,
    }
}

/// Fails unless `output` has each of the `expected` lines, in order.
pub fn check_output(output: &str, expected: &[&str]) -> Result<()> {
    let mut lines = output.lines();
    for wanted in expected {
        let found = lines.any(|line| line == *wanted);
        ensure!(found, "{wanted:?} is missing or out of order in:\n{output}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_gives_its_files_and_commands_in_order() {
        let page = "```toml\n# a/b.toml\nx = 1\n```\n```rust\n// A doctest.\n```\n\
                    ```console\n$ true\n$ echo up\nup\n```\n";
        let run = |command, prints| Step::Run { command, prints };
        let file = Step::Write {
            path: "a/b.toml",
            text: "# a/b.toml\nx = 1\n",
        };
        let expected = [file, run("true", vec![]), run("echo up", vec!["up"])];
        assert_eq!(steps(page).unwrap(), expected);
    }

    #[test]
    fn a_page_that_would_escape_the_check_is_refused() {
        assert!(steps("```rs\nfn main() {}\n```\n```console\n$ true\n```").is_err());
        assert!(steps("```rs\n// a/main.rs\n```\n").is_err());
        assert!(steps("```console\nup\n$ true\n```").is_err());
    }

    #[test]
    fn output_must_have_the_whole_lines_in_order() {
        assert!(check_output("a\nnoise\nb\n", &["a", "b"]).is_ok());
        assert!(check_output("b\na\n", &["a", "b"]).is_err());
        assert!(check_output("a and more\n", &["a"]).is_err());
    }
}
