use super::*;
use crate::syntax::ProblemKind;

fn show_text(source: &Source, text: &Text) -> String {
    let show = |text| show_text(source, text);
    let parts = text.parts().iter().map(|part| match part {
        Part::Literal(span) => source.slice(*span).to_owned(),
        Part::Fold(_) => "~".to_owned(),
        Part::Dollar(_) => "$".to_owned(),
        Part::Placeholder(span) => format!("<{}>", source.slice(*span)),
        Part::Variable(variable) => format!("<{}>", source.slice(variable.name())),
        Part::Reference(reference) => match &reference.substitution {
            Some((from, to)) => format!("<{}|{}|{}>", show(&reference.name), show(from), show(to)),
            None => format!("<{}>", show(&reference.name)),
        },
        Part::Call(call) => {
            let arguments: Vec<_> = call.arguments.iter().map(show).collect();
            format!("{}[{}]", call.function, arguments.join("|"))
        }
    });
    parts.collect()
}

fn show(source: &Source, statements: &[Statement]) -> String {
    let text = |text| show_text(source, text);
    let assign = |it: &Assignment| {
        format!(
            "{} {:?} '{}'",
            show_text(source, &it.name),
            it.operator,
            show_text(source, &it.value)
        )
    };
    let shown = statements.iter().map(|statement| match statement {
        Statement::Assignment(assignment) => assign(assignment),
        Statement::TargetAssignment(targets, it) => format!("for {} {}", text(targets), assign(it)),
        Statement::Rule(rule) => format!(
            "{} {:?} {}",
            text(&rule.targets),
            rule.separator,
            text(&rule.prerequisites)
        ),
        Statement::Recipe(line) => format!("run {}", text(line)),
        Statement::Include(include) => format!("include {}", text(&include.paths)),
        Statement::Directive(rest) => format!("directive {}", text(rest)),
        Statement::Expansion(line) => text(line),
        Statement::Conditional(conditional) => {
            let branches = conditional.branches.iter().map(|branch| {
                let test = match &branch.test {
                    Test::Equal(left, right) => format!("'{}'='{}'", text(left), text(right)),
                    Test::Defined(name) => text(name),
                    Test::Configured(name) => source.slice(*name).to_owned(),
                    other => format!("{other:?}"),
                };
                let sign = if branch.is_negated { "!" } else { "" };
                format!("{sign}{test} {{{}}}", show(source, &branch.body))
            });
            branches.collect::<Vec<_>>().join(" ")
        }
    });
    shown.collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_reads(flavor: Flavor, text: &str, expected: &str) {
    let source = Source::of(text);
    let makefile = parse(&source, flavor);
    assert_eq!(show(&source, &makefile.statements), expected);
    assert_eq!(
        (makefile.problems, makefile.slips),
        (vec![], vec![]),
        "{text}"
    );
}

#[test]
fn statements() {
    for (text, expected) in [
        ("A:=$(words a b) # c", "A Immediate 'words[a b] '"),
        ("override export A += b \\\n\tc\\#d", "A Append 'b~c#d'"),
        (
            "export = 1\nexport A B",
            "export Deferred '1'; directive A B",
        ),
        ("a b&: c | d ; e # f", "a b Grouped c | d; run  e # f"),
        (
            "a.o: %.o: %.c\n\n\tcc $$x \\\n\t$<",
            "a.o Single %.c; run cc $x \\\n\t<<>",
        ),
        ("a: private B ?= c;d", "for a B Default 'c;d'"),
        ("$(A:.c=.o):: $(B_$(C))", "<A|.c|.o> Double <B_<C>>"),
        ("$(info a: b, (c))", "info[a: b, (c)]"),
        ("A = $(if $(B),(c,d),e,f)", "A Deferred 'if[<B>|(c,d)|e,f]'"),
        (
            "define A :=\ndefine B\nendef\n\tendef\nendef",
            "A Immediate 'define B\nendef\n\tendef'",
        ),
        ("-include a.d\ninclude: b", "include a.d; include Single b"),
        (
            ".RECIPEPREFIX = >\na:\n>b",
            ".RECIPEPREFIX Deferred '>'; a Single ; run b",
        ),
        ("# a \\\nb\nC = d$\\\n e", "C Deferred 'de'"),
    ] {
        assert_reads(Flavor::Gnu, text, expected);
    }
}

#[test]
fn conditionals() {
    for (text, expected) in [
        (
            "ifeq ( a , b )\nelse ifneq 'c' \"d\"\nelse\nendif#e",
            "' a'='b ' {} !'c'='d' {} Else {}",
        ),
        (
            "a:\nifdef B # c\n\td\nendif\n\te",
            "a Single ; B {run d}; run e",
        ),
        (
            "ifdef A\n\tifndef B\n\t\tC = d\n\tendif\nendif",
            "A {!B {C Deferred 'd'}}",
        ),
        (
            "ifdef A\nb:\nelse\n\tC = d\nendif",
            "A {b Single } Else {C Deferred 'd'}",
        ),
        (
            "ifdef A\nb:\nelse\nc:\nendif\n\tD=e f",
            "A {b Single } Else {c Single }; run D=e f",
        ),
    ] {
        assert_reads(Flavor::Gnu, text, expected);
    }
}

#[test]
fn automake_and_templates() {
    let text = "if !A\nB = c \\\n## d\n @E@\nelse !A\n@RULES@\nendif";
    assert_reads(
        Flavor::Automake,
        text,
        "!A {B Deferred 'c~<@E@>'} Else {<@RULES@>}",
    );
    let text = "a:\n@B_FALSE@\tc\n@GNU@ifdef D\n@GNU@endif";
    assert_reads(Flavor::Template, text, "a Single ; !B {run c}; D {}");
}

#[test]
fn slips_leave_no_problem() {
    for (text, slipped) in [
        ("ifdef A\nelse ifeq(a,b)\nendif", "ifeq"),
        ("ifeq ($(A,b)\nendif", "ifeq ($(A,b)"),
        ("a:\n    $(CC) b.c", "    "),
        ("a:\n\tb\n\tC := d", "\t"),
        ("ifdef A\n\t$(error b)\nendif", "\t"),
        ("A = b \\  \n\tc", "  "),
        ("A = $(shell echo '\\#')", "\\#"),
    ] {
        let source = Source::of(text);
        let makefile = parse(&source, Flavor::Gnu);
        let slips: Vec<_> = makefile
            .slips
            .iter()
            .map(|slip| source.slice(slip.span))
            .collect();
        assert_eq!(
            (slips, makefile.problems),
            (vec![slipped], vec![]),
            "{text}"
        );
    }
}

#[test]
fn problems() {
    let deep_blocks = "ifdef A\n".repeat(20_000);
    let deep_references = "$(if ".repeat(100_000);
    for (text, kind) in [
        ("ifdef A", ProblemKind::Rejected),
        ("endif", ProblemKind::Rejected),
        ("define A\nb", ProblemKind::Rejected),
        ("A := $(strip $(B)", ProblemKind::Rejected),
        ("A := $(B $(C)", ProblemKind::NotUnderstood),
        ("some words", ProblemKind::Rejected),
        ("A = b\n\tc", ProblemKind::Rejected),
        (&deep_blocks, ProblemKind::PastLimit),
        (&deep_references, ProblemKind::PastLimit),
    ] {
        let problems = parse(&Source::of(text), Flavor::Gnu).problems;
        let kinds: Vec<_> = problems.iter().map(|problem| problem.kind).collect();
        assert_eq!(kinds, [kind], "{text:.40}");
    }
}

#[test]
fn every_span_of_random_input_lies_in_the_text() {
    let tokens = [
        "\n",
        "\n",
        "\t",
        " ",
        "\\",
        "\\\n",
        "$",
        "$(",
        "${",
        ")",
        "}",
        "(",
        ",",
        ":",
        "=",
        "+",
        ";",
        "#",
        "##",
        "é",
        "a",
        "@A@",
        "@A_TRUE@",
        "@_TRUE@",
        "&",
        "\"",
        "if ",
        "ifeq ",
        "ifdef ",
        "else ",
        "endif",
        "define ",
        "endef",
        "export ",
        "include ",
        ".RECIPEPREFIX=",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..24))
            .map(|_| tokens[random.usize(..tokens.len())])
            .collect();
        let source = Source::of(&text);
        let makefile = parse(
            &source,
            [Flavor::Gnu, Flavor::Template, Flavor::Automake][random.usize(..3)],
        );
        let mut spans: Vec<_> = makefile.slips.iter().map(|slip| slip.span).collect();
        spans.extend(makefile.problems.iter().map(|problem| problem.span));
        makefile.walk(&mut |statement| {
            statement.texts(&mut |text| {
                spans.push(text.span());
                text.walk(&mut |part| spans.push(part.span()));
            });
        });
        assert!(spans.iter().all(|span| source.holds(*span)), "{text:?}");
    }
}
