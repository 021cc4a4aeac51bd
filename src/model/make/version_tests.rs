//! Reads the version comparisons that makefiles leave to `test`, `expr` and `bc`.

use crate::model::logic::{Comparison, Condition, Tool, Version};

/// What a variable holds, going by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Major,
    Minor,
    Whole,
}

fn subject(name: &str) -> Option<(Tool, Field)> {
    let name = name.to_ascii_uppercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let tool = match () {
        () if has(&["CUDNN", "DRIVER", "ARCH", "GCC"]) => return None,
        () if has(&["CUDA", "NVCC"]) => Tool::Cuda,
        () if has(&["ROCM", "HIP_"]) => Tool::Rocm,
        () if name == "MAKE_VERSION" => Tool::Make,
        () => return None,
    };
    let field = match () {
        () if has(&["MAJOR"]) => Field::Major,
        () if has(&["MINOR"]) => Field::Minor,
        () if name.ends_with("VER") || name.ends_with("VERSION") => Field::Whole,
        () => return None,
    };
    Some((tool, field))
}

fn compare(tool: Tool, comparison: Comparison, number: &str) -> Option<Condition> {
    // A larger number packs several parts in a way of its own.
    let version = Version::parse(number).filter(|version| (2..30).contains(&version.0[0]))?;
    Some(Condition::version(
        tool,
        comparison,
        version,
        number.split('.').count(),
    ))
}

pub fn is_equal(name: &str, number: &str) -> Option<Condition> {
    if !number.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let (tool, _) = subject(name).filter(|(_, field)| *field != Field::Minor)?;
    compare(tool, Comparison::Equal, number.trim_end_matches(['%', '.']))
}

/// When `command` prints `output`, or anything if that is empty.
pub fn in_command(command: &str, output: &str) -> Option<Condition> {
    let words: Vec<_> = command
        .split([' ', '\t', '\n', ';', '"', '\'', '\\', '[', ']'])
        .filter(|word| !word.is_empty())
        .collect();
    let (test, is_printed_when_true) = match words.as_slice() {
        ["expr", test @ ..]
        | ["echo", test @ .., "|", "bc"]
        | ["echo", test @ .., "|", "bc", "-l"] => (
            test,
            ["0", "1"].iter().position(|known| *known == output)? == 1,
        ),
        [test @ .., "echo", "$$?"] => (
            test,
            ["0", "1"].iter().position(|known| *known == output)? == 0,
        ),
        [
            "if",
            test @ ..,
            "then",
            "echo",
            yes,
            "else",
            "echo",
            no,
            "fi",
        ]
        | [test @ .., "&&", "echo", yes, "||", "echo", no] => (
            test,
            [no, yes].iter().position(|known| **known == output)? == 1,
        ),
        ["if", test @ .., "then", "echo", yes, "fi"] | [test @ .., "&&", "echo", yes]
            if output.is_empty() || *yes == output =>
        {
            (test, true)
        }
        _ => return None,
    };
    let alternatives: Option<Vec<_>> = test.split(|word| *word == "-o").map(conjunction).collect();
    let condition = Condition::any(alternatives?);
    Some(if is_printed_when_true {
        condition
    } else {
        !condition
    })
}

/// Comparisons joined by `-a` or `&&`. One of a minor version needs an `-eq` of the major before it.
fn conjunction(words: &[&str]) -> Option<Condition> {
    let mut major = None;
    let comparisons = words
        .split(|word| matches!(*word, "-a" | "&&"))
        .map(|words| {
            let [reference, operator, number] = words.strip_prefix(&["test"]).unwrap_or(words)
            else {
                return None;
            };
            let name = reference
                .trim_start_matches('0')
                .strip_prefix('$')?
                .trim_matches(['(', ')', '{', '}']);
            let comparison = match *operator {
                "-lt" | "<" => Comparison::Less,
                "-le" | "<=" => Comparison::LessOrEqual,
                "-eq" | "=" | "==" => Comparison::Equal,
                "-ge" | ">=" => Comparison::GreaterOrEqual,
                "-gt" | ">" => Comparison::Greater,
                _ => return None,
            };
            match subject(name)? {
                (tool, Field::Minor) => compare(tool, comparison, &format!("{}.{number}", major?)),
                (tool, _) => {
                    major = (comparison == Comparison::Equal).then_some(*number);
                    compare(tool, comparison, number)
                }
            }
        });
    comparisons.collect::<Option<Vec<_>>>().map(Condition::all)
}
