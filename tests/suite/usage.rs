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
