use crate::support::Home;

#[test]
fn completions_name_the_flags() {
    let script = Home::new().json(&["completions", "bash"]);
    assert!(script.as_str().unwrap().contains("--rng-seed"));
}

#[test]
fn a_bad_config_is_one_line_with_file_and_line() {
    let home = Home::new();
    home.write("config.toml", "\nrng_sed = 3");
    let error = home.error(&["completions", "bash"], 1);
    assert!(error.contains("config.toml: line 2: unknown field `rng_sed`"), "{error}");
}

#[test]
fn a_named_config_must_exist() {
    let error = Home::new().error(&["completions", "bash", "--config", "gone.toml"], 1);
    assert!(error.contains("gone.toml"), "{error}");
}

/// Every command and subcommand, from the lists in `--help`.
fn commands(home: &Home, path: Vec<String>) -> Vec<(Vec<String>, String)> {
    let help = home.text(&path.iter().map(String::as_str).chain(["--help"]).collect::<Vec<_>>());
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let below =
        names.filter(|name| *name != "help").map(|name| [path.clone(), vec![name.into()]].concat());
    let below: Vec<_> = below.flat_map(|path| commands(home, path)).collect();
    [vec![(path, help)], below].concat()
}

#[test]
fn every_help_has_an_example_and_every_command_a_man_page() {
    let home = Home::new();
    home.text(&["man", "pages"]);
    let commands = commands(&home, Vec::new());
    assert!(commands.len() > 10);
    for (path, help) in commands {
        assert!(help.contains("Example"), "{path:?} has no example");
        let page = format!("pages/{}.1", [vec!["hoplens".into()], path].concat().join("-"));
        assert!(home.path().join(&page).exists(), "{page}");
    }
}

#[test]
fn a_flag_before_the_command_is_refused_not_ignored() {
    let error = Home::new().error(&["--hops", "2", "inspect", "--from", "demo"], 2);
    assert!(error.contains("put the command first"), "{error}");
}

#[test]
fn a_config_in_the_working_directory_is_not_read() {
    let home = Home::new();
    home.write("work/config.toml", "not toml");
    home.run(&["inspect", "--from", "demo"])
        .current_dir(home.path().join("work"))
        .assert()
        .success();
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let home = Home::new();
    let output = home.process(&["completions", "bash"]).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn the_workbench_names_bad_input_before_it_asks_for_a_terminal() {
    let home = Home::new();
    let genesis = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa";
    assert!(home.error(&[&genesis.replace("Na", "Nb"), "--from", "demo"], 1).contains("checksum"));
    assert!(home.error(&[genesis, "--from", "gone.json"], 1).contains("gone.json"));
    assert!(
        home.error(&[genesis, "--from", "demo", "--labels", "gone.csv"], 1).contains("gone.csv")
    );
    assert!(home.error(&[], 1).contains("needs a terminal"));
    home.write("config.toml", "keys.layers.pin = ['j']");
    assert!(home.error(&[], 1).contains("also bound to keys.common.down"));
}
