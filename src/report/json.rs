//! `--format json`. These types are the published format, so they only ever gain fields.

use std::io::{self, Write};

use serde::Serialize;

use crate::engine::{Diagnostic, FileStatus, Place, Repair, Report};
use crate::finding::{Level, Safety};
use crate::source::Position;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
    files: &'a [FileStatus],
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    level: Level,
    #[serde(flatten)]
    remark: Remark<'a>,
    related: Vec<Remark<'a>>,
    fix: Option<Fix<'a>>,
}

#[derive(Serialize)]
struct Remark<'a> {
    message: &'a str,
    path: &'a str,
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Fix<'a> {
    safety: Safety,
    description: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
struct Edit<'a> {
    path: &'a str,
    start_byte: usize,
    end_byte: usize,
    replacement: &'a str,
}

pub fn write(report: &Report, output: &mut dyn Write) -> io::Result<()> {
    let document = Document {
        version: 1,
        findings: report.diagnostics.iter().map(finding).collect(),
        files: &report.files,
    };
    write_document(&document, output)
}

/// JSON lets DEL and the C1 controls stand unescaped, and a terminal would obey them.
pub fn write_document(document: &impl Serialize, output: &mut dyn Write) -> io::Result<()> {
    // In a workflow's log, GitHub's runner would obey `##[` anywhere in a line.
    let text = serde_json::to_string_pretty(document)?.replace("##[", "#\\u0023[");
    let is_control = |character: char| ('\x7f'..='\u{9f}').contains(&character);
    let mut written = 0;
    for (at, control) in text.char_indices().filter(|&(_, each)| is_control(each)) {
        write!(output, "{}\\u{:04x}", &text[written..at], control as u32)?;
        written = at + control.len_utf8();
    }
    writeln!(output, "{}", &text[written..])
}

fn finding(diagnostic: &Diagnostic) -> Finding<'_> {
    let related = diagnostic.related.iter();
    Finding {
        rule: &diagnostic.rule,
        level: diagnostic.level,
        remark: remark(&diagnostic.place, &diagnostic.message),
        related: related
            .map(|(place, message)| remark(place, message))
            .collect(),
        fix: diagnostic.fix.as_ref().map(fix),
    }
}

fn remark<'a>(place: &'a Place, message: &'a str) -> Remark<'a> {
    Remark {
        message,
        path: &place.path,
        start: place.start(),
        end: place.end(),
    }
}

fn fix(repair: &Repair) -> Fix<'_> {
    let edits = repair.edits.iter().map(|edit| Edit {
        path: &edit.place.path,
        start_byte: edit.place.byte_range().start,
        end_byte: edit.place.byte_range().end,
        replacement: &edit.text,
    });
    Fix {
        safety: repair.safety,
        description: &repair.description,
        edits: edits.collect(),
    }
}
