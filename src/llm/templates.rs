use std::path::Path;

use anyhow::{Context, Result, anyhow};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};

use crate::source::graph_file;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../assets/prompts/", $name)))),*]
    };
}

const BUILT_IN: [(&str, &str); 11] = built_in!(
    "citing.txt",
    "classes.txt",
    "classify-features.txt",
    "classify.txt",
    "follow-up.txt",
    "gaps.txt",
    "graphs.txt",
    "metrics.txt",
    "overview.txt",
    "query.txt",
    "question.txt"
);

/// The wording of the prompts.
#[derive(Debug, Clone)]
pub struct Templates(Environment<'static>);

impl Default for Templates {
    fn default() -> Self {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        let syntax = SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build();
        environment.set_syntax(syntax.expect("the usual delimiters"));
        for (name, source) in BUILT_IN {
            environment.add_template(name, source).expect("the built-in templates are valid");
        }
        Self(environment)
    }
}

impl Templates {
    /// The built-in ones, each replaced by the file of its name in `folder`, if there is one.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut templates = Self::default();
        let files = BUILT_IN.into_iter().map(|(name, _)| (name, folder.join(name)));
        for (name, path) in files.filter(|(_, path)| path.exists()) {
            let source = graph_file::text(&path)?.replace("\r\n", "\n");
            templates
                .0
                .add_template_owned(name, source)
                .with_context(|| path.display().to_string())?;
        }
        Ok(templates)
    }

    pub fn follow_up(&self, question: &str) -> Result<String> {
        self.render("follow-up.txt", minijinja::context! { question })
    }

    pub(super) fn render(&self, name: &str, values: Value) -> Result<String> {
        let text = self.0.get_template(name).and_then(|template| template.render(values));
        text.map_err(|error| anyhow!(error).context("a prompt template is faulty"))
    }
}
