//! Reads a Gherkin file as a flat list of scenarios. What the steps mean is the caller's business.

use std::fs;
use std::path::Path;

use gherkin::tagexpr::TagOperation;
use gherkin::{Background, GherkinEnv, ParseError};
use serde::Serialize;

use crate::error::InFile;
use crate::{Error, Result};

/// A feature file, with backgrounds and examples written out.
#[derive(Debug, Serialize)]
pub struct Feature {
    name: String,
    scenarios: Vec<Scenario>,
    /// The free text under headings. A step with a mistyped keyword ends up here.
    prose: Vec<Step>,
}

#[derive(Debug, Serialize)]
struct Scenario {
    name: String,
    line: usize,
    /// Whether its tags satisfy the tag expression.
    selected: bool,
    steps: Vec<Step>,
}

#[derive(Debug, Serialize)]
struct Step {
    text: String,
    line: usize,
    table: Option<Vec<Vec<String>>>,
}

/// Reads the file at `path`. `tags` is an expression such as `@smoke and not @slow`.
pub fn read(path: &Path, tags: Option<&str>) -> Result<Feature> {
    let filter = tags.map(parse_tags).transpose()?;
    let text = String::from_utf8(fs::read(path).in_file(path)?)
        .map_err(|_| Error::Feature("the file is not UTF-8 text. Save it as UTF-8".into()));
    text.and_then(|text| parse(&text, filter.as_ref())).in_file(path)
}

fn parse_tags(tags: &str) -> Result<TagOperation> {
    tags.trim().parse().map_err(|_| {
        Error::Feature(format!("{tags:?} is not a tag expression, such as \"@a and not @b\""))
    })
}

fn parse(text: &str, filter: Option<&TagOperation>) -> Result<Feature> {
    // Pasted text has no-break spaces, after which a keyword is not one.
    let text = text.replace('\u{a0}', " ").replace("\r\n", "\n").replace('\r', "\n");
    // Indentation means nothing in Gherkin, but the parser trips over it in places.
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().map(str::trim).collect();
    if let Some(i) = lines.iter().position(|line| line.contains(|c: char| c < ' ' && c != '\t')) {
        return Err(Error::Feature(format!("line {} has a control character. Remove it", i + 1)));
    }
    let feature = parse_lines(&lines).map_err(|error| syntax_error(&lines, &error))?;

    let mut reader = Reader { lines, filter, scenarios: Vec::new(), prose: Vec::new() };
    reader.note_prose(&feature.description, feature.position.line);
    let top = reader.enter(&Scope::default(), &feature.background, &feature.tags);
    feature.scenarios.iter().try_for_each(|scenario| reader.add(scenario, &top))?;
    for rule in &feature.rules {
        reader.note_prose(&rule.description, rule.position.line);
        let scope = reader.enter(&top, &rule.background, &rule.tags);
        rule.scenarios.iter().try_for_each(|scenario| reader.add(scenario, &scope))?;
    }
    Ok(Feature { name: feature.name.clone(), scenarios: reader.scenarios, prose: reader.prose })
}

fn parse_lines(lines: &[&str]) -> std::result::Result<gherkin::Feature, ParseError> {
    gherkin::Feature::parse(lines.join("\n"), GherkinEnv::default())
}

/// Blames the line after the longest start that parses. The parser's own position, which it
/// gives only in its message, is how far it looked ahead, and may be lines later.
fn syntax_error(lines: &[&str], error: &ParseError) -> Error {
    let seen = error.to_string().split([' ', ':']).find_map(|word| word.parse().ok());
    let seen = lines.len().min(seen.unwrap_or(0));
    let sound = (1..seen).rfind(|&count| parse_lines(&lines[..count]).is_ok());
    let is_content = |i: &usize| !lines[*i].is_empty() && !lines[*i].starts_with(['#', '@']);
    Error::Feature(match (sound.unwrap_or(0)..lines.len()).find(is_content) {
        Some(i) => format!("line {} is not Gherkin: {}", i + 1, lines[i]),
        None => "the file is not Gherkin. It needs a \"Feature:\" with scenarios".into(),
    })
}

/// What a scenario inherits from its feature and its rule.
#[derive(Default)]
struct Scope<'a> {
    steps: Vec<&'a gherkin::Step>,
    tags: Vec<&'a String>,
}

struct Reader<'a> {
    lines: Vec<&'a str>,
    filter: Option<&'a TagOperation>,
    scenarios: Vec<Scenario>,
    prose: Vec<Step>,
}

/// One row of examples: each column's heading and value.
type Example<'a> = [(&'a String, &'a String)];

impl<'a> Reader<'a> {
    fn enter(
        &mut self,
        outer: &Scope<'a>,
        background: &'a Option<Background>,
        tags: &'a [String],
    ) -> Scope<'a> {
        if let Some(background) = background {
            self.note_prose(&background.description, background.position.line);
        }
        let steps = background.iter().flat_map(|background| &background.steps);
        Scope {
            steps: outer.steps.iter().copied().chain(steps).collect(),
            tags: outer.tags.iter().copied().chain(tags).collect(),
        }
    }

    fn add(&mut self, scenario: &gherkin::Scenario, scope: &Scope) -> Result<()> {
        self.note_prose(&scenario.description, scenario.position.line);
        if scenario.examples.is_empty() {
            self.add_example(scenario, scope, &[], &[]);
        }
        for examples in &scenario.examples {
            let table = examples.table.as_ref().and_then(|table| table.rows.split_first());
            let Some((headings, rows @ [_, ..])) = table else {
                let line = examples.position.line;
                return Err(Error::Feature(format!("the examples on line {line} have no rows")));
            };
            for row in rows {
                let example: Vec<_> = headings.iter().zip(row).collect();
                self.add_example(scenario, scope, &examples.tags, &example);
            }
        }
        Ok(())
    }

    fn add_example(
        &mut self,
        scenario: &gherkin::Scenario,
        scope: &Scope,
        own_tags: &[String],
        example: &Example,
    ) {
        let tags: Vec<_> =
            scope.tags.iter().copied().chain(&scenario.tags).chain(own_tags).collect();
        let inherited = scope.steps.iter().map(|step| filled_step(step, &[]));
        let own = scenario.steps.iter().map(|step| filled_step(step, example));
        self.scenarios.push(Scenario {
            name: example_name(&scenario.name, example),
            line: scenario.position.line,
            selected: self.filter.is_none_or(|filter| satisfies(&tags, filter)),
            steps: inherited.chain(own).collect(),
        });
    }

    fn note_prose(&mut self, description: &Option<String>, heading: usize) {
        for text in description.iter().flat_map(|description| description.lines()) {
            let below = self.lines.iter().skip(heading).position(|line| *line == text);
            let line = heading + below.map_or(0, |below| below + 1);
            self.prose.push(Step { text: text.to_owned(), line, table: None });
        }
    }
}

fn filled_step(step: &gherkin::Step, example: &Example) -> Step {
    let fill_row = |row: &Vec<String>| row.iter().map(|cell| fill(cell, example)).collect();
    Step {
        text: fill(&step.value, example),
        line: step.position.line,
        table: step.table.as_ref().map(|table| table.rows.iter().map(fill_row).collect()),
    }
}

fn fill(text: &str, example: &Example) -> String {
    let replace = |text: String, &(heading, value): &(&String, &String)| {
        text.replace(&format!("<{heading}>"), value)
    };
    example.iter().fold(text.to_owned(), replace)
}

/// Named by its values, not its position, so that adding a row renames no other.
fn example_name(outline: &str, example: &Example) -> String {
    let name = fill(outline, example);
    if example.is_empty() || name != outline {
        return name;
    }
    let values: Vec<_> = example.iter().map(|(_, value)| value.as_str()).collect();
    format!("{name} ({})", values.join(", "))
}

fn satisfies(tags: &[&String], filter: &TagOperation) -> bool {
    match filter {
        TagOperation::Tag(tag) => tags.contains(&tag),
        TagOperation::Not(inner) => !satisfies(tags, inner),
        TagOperation::And(left, right) => satisfies(tags, left) && satisfies(tags, right),
        TagOperation::Or(left, right) => satisfies(tags, left) || satisfies(tags, right),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHARTS: &str = "@charts
Feature: Charts
  Background:
    Given the app
  @slow
  Scenario Outline: Marks
    When I <act>
    Examples:
      | act   |
      | hover |
    @rare
    Examples:
      | act   |
      | click |
  Rule: Phones
    Background:
      Given a phone
    Scenario: Plain
      Wen I slip
      Then I look
";

    fn selected(tags: &str) -> Vec<String> {
        let feature = parse(CHARTS, Some(&parse_tags(tags).unwrap())).unwrap();
        feature.scenarios.into_iter().filter(|s| s.selected).map(|s| s.name).collect()
    }

    #[test]
    fn backgrounds_and_examples_are_written_out() {
        let scenarios = parse(CHARTS, None).unwrap().scenarios;
        let steps = |i: usize| -> Vec<_> {
            scenarios[i].steps.iter().map(|step| (step.text.as_str(), step.line)).collect()
        };
        assert_eq!(steps(1), [("the app", 4), ("I click", 7)]);
        assert_eq!(steps(2), [("the app", 4), ("a phone", 17), ("I look", 20)]);
    }

    #[test]
    fn tags_are_inherited() {
        assert_eq!(selected("@charts and not @rare"), ["Marks (hover)", "Plain"]);
        assert_eq!(selected("@rare or @absent"), ["Marks (click)"]);
    }

    #[test]
    fn a_mistyped_first_step_is_kept_with_its_line() {
        let prose = parse(CHARTS, None).unwrap().prose;
        assert_eq!((prose[0].text.as_str(), prose[0].line), ("Wen I slip", 19));
    }

    #[test]
    fn windows_and_pasted_text_are_read() {
        let text = "\u{feff}Feature: A\r\nScenario: B\r\tWhen\u{a0}I\u{a0}act\r\n";
        assert_eq!(parse(text, None).unwrap().scenarios[0].steps[0].text, "I act");
    }

    #[test]
    fn a_syntax_error_names_its_line() {
        let error = parse("Feature: A\nScenario: B\nGiven c\nThn d\nThen e\n", None).unwrap_err();
        assert_eq!(error.to_string(), "line 4 is not Gherkin: Thn d");
        let error = parse("Feature: A\nScenario: B\n\x1b[32mGiven c\n", None).unwrap_err();
        assert_eq!(error.to_string(), "line 3 has a control character. Remove it");
    }
}
