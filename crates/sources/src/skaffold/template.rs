//! Go templates over the environment and the built images.

use chartroom_template::{Context, Engine, Extras, Limits, SeededHost, Syntax, Template};
use chartroom_value::{HelmVersion, Map};

use super::field::Field;
use super::invocation::Invocation;
use crate::place::Result;

/// The engine erases `<no value>` from a file's output, as Helm does, so this marks it first.
const MARKING: &str = r#"{{ include "value" . | replace "<no value>" "\x00" }}"#;

pub(crate) struct Templates<'a> {
    variables: Map,
    host: &'a SeededHost,
}

impl<'a> Templates<'a> {
    pub fn new(invocation: &'a Invocation) -> Self {
        let variables = Map::new();
        for (name, value) in invocation.environment.iter().chain(&invocation.images.variables()) {
            variables.insert(name.as_str(), value.as_str());
        }
        Self { variables, host: &invocation.host }
    }

    pub fn field(&self, field: &Field) -> Result<String> {
        self.expand(field.text()?, field)
    }

    /// Skaffold would deploy the words `<no value>` for a variable that is not set. Here that is an error.
    pub fn expand(&self, text: &str, field: &Field) -> Result<String> {
        if !text.contains("{{") {
            return Ok(text.into());
        }
        let mut host = self.host.clone();
        let mut engine = Engine::new(Context::new(HelmVersion::default(), &mut host, Limits::default(), Extras::ALL));
        let output = engine
            .add("value", &Template::parse(text.into(), Syntax::Go))
            .and_then(|()| engine.add("marked", &Template::parse(MARKING.into(), Syntax::Go)))
            .and_then(|()| engine.render("marked", &self.variables.shallow_copy()))
            .map_err(|error| field.fault(error.failure))?;
        if output.contains(&0) {
            return Err(field.fault(self.complaint(text)));
        }
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    fn complaint(&self, text: &str) -> String {
        let actions = text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
        let words = actions.flat_map(|action| action.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)));
        let missing = words.filter_map(|word| word.strip_prefix('.')).find(|name| !self.variables.contains(name));
        match missing {
            Some(name) if name.starts_with("IMAGE_") || name.starts_with("DIGEST") => {
                format!("{name} is not set; pass --build-artifacts with a file that lists that image")
            }
            Some(name) => format!("{name} is not set; set it, or write {{{{ .{name} | default \"\" }}}}"),
            None => "the template gives no value".into(),
        }
    }
}
