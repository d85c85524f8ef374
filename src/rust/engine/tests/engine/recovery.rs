//! The states that a killed process can leave a directory in.

use std::fs;

use gdiff_engine::Progress;
use gdiff_engine::compare::{Destination, Directory, Request, Settings, compare};

/// Lays out `files` in a control directory, opens it, and returns what it then holds.
fn after_opening(files: &[(&str, &str)]) -> Vec<(String, String)> {
    let home = tempfile::tempdir().unwrap();
    let directory = |name: &str| Directory { path: home.path().join(name), shown: name.into() };
    let control = directory("control").path;
    fs::create_dir_all(control.join(".gdiffPending")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(control.join(name), text).unwrap());
    let (test, settings) = (Vec::new(), Settings::default());
    let request = Request {
        control: vec![directory("control")],
        test,
        compare: Destination { directory: directory("compare"), clean: true },
        settings,
    };
    let rows = compare(&request, &Progress::default()).unwrap();
    let read = |name: &str| fs::read_to_string(control.join(name)).unwrap();
    rows.into_iter()
        .map(|row| (read(&row.name), row.name))
        .map(|(text, name)| (name, text))
        .collect()
}

fn owned(files: &[(&str, &str)]) -> Vec<(String, String)> {
    files.iter().map(|&(name, text)| (name.into(), text.into())).collect()
}

#[test]
fn a_change_that_was_not_committed_leaves_the_old_files() {
    let left =
        [("a.png", "old"), (".gdiffPending/a.png", "new"), (".gdiffPending/.draft", "[\"a.p")];
    assert_eq!(after_opening(&left), owned(&[("a.png", "old")]));
}

#[test]
fn a_committed_change_is_completed_from_any_point() {
    let done = owned(&[("a.png", "new"), ("b.png", "new")]);
    let journal = ".gdiffPending/.journal";
    let just_committed = [
        ("a.png", "old"),
        ("gone.png", "old"),
        (journal, r#"["gone.png"]"#),
        (".gdiffPending/a.png", "new"),
        (".gdiffPending/b.png", "new"),
    ];
    assert_eq!(after_opening(&just_committed), done);
    assert_eq!(
        after_opening(&[
            ("a.png", "old"),
            ("b.png", "new"),
            (journal, ""),
            (".gdiffPending/a.png", "new")
        ]),
        done
    );
}
