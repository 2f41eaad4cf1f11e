use super::fixture::on_self;
use crate::{assert_refused, assert_snapshot, printed, svg_texts};

fn graph(arguments: &[&str]) -> String {
    printed(on_self("graph").args(arguments).output().unwrap())
}

#[test]
fn every_format_shows_every_linked_graph() {
    assert_snapshot("graph.txt", &graph(&[]));
    assert_snapshot("graph.mmd", &graph(&["--format", "mermaid"]));
    assert_snapshot("graph.dot", &graph(&["--format", "dot"]));
    assert_snapshot("graph.json", &graph(&["--format", "json"]));
    assert_snapshot("graph.svg", &graph(&["--format", "svg"]));
}

#[test]
fn code_in_a_clause_stays_text_in_the_picture() {
    let texts = svg_texts(&graph(&["--format", "svg"]));
    assert!(
        texts.iter().any(|text| text.contains(r#""{\"<&>""#)),
        "{texts:?}"
    );
}

#[test]
fn a_graph_is_chosen_by_whole_segments_of_its_path() {
    assert_eq!(graph(&["--graph", "fixture::twin"]).lines().count(), 2);
    assert_refused(
        on_self("graph").args(["--graph", "win"]).output().unwrap(),
        "no graph win, only",
    );
}

#[test]
fn no_color_wins_over_forced_colour() {
    let mut command = on_self("graph");
    assert!(printed(command.env("CLICOLOR_FORCE", "1").output().unwrap()).contains('\x1b'));
    assert!(!printed(command.env("NO_COLOR", "1").output().unwrap()).contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_no_error_but_hides_no_excess() {
    let closed = || std::io::pipe().unwrap().1;
    let output = on_self("graph").stdout(closed()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    let mut size = on_self("size");
    assert_refused(
        size.args(["--budget", "1"])
            .stdout(closed())
            .output()
            .unwrap(),
        "over its budget",
    );
}
