use super::*;

#[test]
fn a_spec_names_its_own_variants_only() {
    for (text, expected) in [
        ("+a~b-c d_e=1,2 -f", "a b-c d_e f"),
        ("@1.2:3-rc1+a", "a"),
        ("@git.abc=1.0 +a ^zlib+b", "a"),
        ("+a %gcc+b", "a"),
        ("zlib+a", ""),
        ("++a b==1 c:=2", "c"),
        ("+{0}", ""),
        ("+a cflags='-O2 -g'", "a cflags"),
    ] {
        let names = spec::own_variants(text)
            .into_iter()
            .map(|range| &text[range]);
        assert_eq!(Vec::from_iter(names).join(" "), expected, "{text}");
    }
}

const RECIPE: &str = r#"class Demo(Package):
    variant("mpi", default=True, description="Use MPI")
    with when("+mpi"):
        depends_on("openmpi@4: +cuda")

    @run_after("install")
    def check(self):
        if a:
            make(
                "check")
        elif b:
            pass
"#;

#[test]
fn directives_become_shared_facts() {
    let source = Source::of(RECIPE);
    let facts = facts::collect(&python::parse(&source).body);
    let ([option], [probe]) = (&facts.options[..], &facts.probes[..]) else {
        panic!("{facts:?}");
    };
    assert_eq!(
        (source.slice(option.span), &*option.opt_in),
        ("mpi", "+mpi")
    );
    assert!(option.defaults[0].is("True") && option.guard.is_always());
    assert_eq!(
        source.slice(probe.subjects[0].written_span().unwrap()),
        "openmpi"
    );
    assert!(!probe.guard.is_always());
    let commands = Vec::from_iter(facts.commands.iter().map(|command| command.name.as_str()));
    assert_eq!(
        commands,
        ["variant", "when", "depends_on", "run_after", "make"]
    );
}

#[test]
fn a_block_counts_as_a_statement_by_its_header() {
    let source = Source::of(RECIPE);
    let texts = Vec::from_iter(
        statements(&source)
            .into_iter()
            .map(|span| source.slice(span)),
    );
    for expected in ["class Demo(Package)", "def check(self)", "if a", "elif b"] {
        assert!(texts.contains(&expected), "{expected} in {texts:?}");
    }
    assert!(texts.contains(&"make(\n                \"check\")"));
}
