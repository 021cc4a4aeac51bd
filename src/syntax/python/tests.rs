use super::*;
use crate::syntax::ProblemKind;

const RECIPE: &str = r#"# A comment with a ' quote
from spack.package import *
from spack_repo.site.tools import Three, four
from ..base import One, Two as Other

class Démo(CMakePackage, cuda.CudaPackage):
    """Text with "quotes", a # and
    a second line."""

    url = 'a\'b'  # trailing
    tags = ["x", ("y", 1), ()]
    version(
        "1.0",  # inside
        sha256="ab", preferred=True,
    )
    variant("é", values=("a",), default=("a"))
    with when("+x"), default_args(type="run"):
        depends_on("zlib")
        pass
    depends_on(f"lib@{v}" "+y")

    @run_after("install")
    def check(self, spec: Spec = None) -> bool:
        if "+a" not in spec and \
                x == 1.5:
            self.args.append("-a", spec["b"].prefix).b
        elif (x):  # why
            return ("b")
        else: make()
        print("done")
"#;

fn problems(text: &str) -> Vec<ProblemKind> {
    let source = Source::of(text);
    Vec::from_iter(parse(&source).problems.iter().map(|problem| problem.kind))
}

fn by_grammar_alone(source: &Source) -> Module<'_> {
    lower::parse(source, condense::condense(source, |_, _| None))
}

#[test]
fn nodes_lie_where_they_were_written() {
    let source = Source::of(RECIPE);
    let module = parse(&source);
    assert_eq!(module.problems, []);
    let texts = |kind| {
        let nodes = module.body.descendants().filter(|node| node.kind == kind);
        Vec::from_iter(nodes.map(|node| node.text))
    };
    assert_eq!(texts(Kind::Membership), ["\"+a\" not in spec"]);
    assert_eq!(texts(Kind::Equality), ["x == 1.5"]);
    assert_eq!(texts(Kind::Alias), ["Two as Other"]);
    assert!(texts(Kind::Class)[0].ends_with("print(\"done\")"));
    let literals = Vec::from_iter(module.body.descendants().filter_map(Node::literal));
    assert!(
        literals
            .iter()
            .all(|&(text, span)| source.slice(span) == text)
    );
    assert!(literals.iter().any(|&(text, _)| text == "é"));
    assert!(!literals.iter().any(|&(text, _)| text.starts_with("lib@")));
}

#[test]
fn plain_statements_read_as_the_grammar_reads_them() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut compared = 0;
    for round in 0..600 {
        let mut letters = Vec::from_iter(RECIPE.chars());
        for _ in 0..round % 3 {
            let at = random.usize(..letters.len());
            match random.choice(Vec::from_iter("()[],.=\"'#\\é1x".chars())) {
                Some(letter) if random.bool() => letters.insert(at, letter),
                _ => drop(letters.remove(at)),
            }
        }
        let source = Source::of(&String::from_iter(letters));
        let (quick, thorough) = (parse(&source), by_grammar_alone(&source));
        if quick.problems.is_empty() && thorough.problems.is_empty() {
            assert!(quick.body == thorough.body, "{}", source.text());
            compared += 1;
        }
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn only_what_python_is_certain_to_reject_is_rejected() {
    for text in ["f(1,\n", "x = 'a\n", "x = \"\"\"a\n", "x)\n"] {
        assert_eq!(problems(text), [ProblemKind::Rejected], "{text}");
    }
    assert_eq!(
        problems("x = f\"{y[\"#\"]}\"\n"),
        [ProblemKind::NotUnderstood]
    );
    assert_eq!(problems("x = = 1\n"), [ProblemKind::NotUnderstood]);
}

#[test]
fn hostile_input_ends() {
    assert_eq!(problems(&"# comment\n".repeat(200_000)), []);
    assert_eq!(problems(&"(".repeat(100_000)), [ProblemKind::PastLimit]);
    let nested = (0..1000).map(|depth| format!("{}if x:\n", " ".repeat(depth)));
    for text in [
        String::from_iter(nested),
        format!("x = 1{}\n", " + 1".repeat(20_000)),
        format!("x{}\n", ".y()".repeat(20_000)),
    ] {
        assert!(problems(&text).contains(&ProblemKind::PastLimit));
    }
    assert!(problems(&"? if $ else def\n".repeat(20_000)).contains(&ProblemKind::NotUnderstood));
}
