//! Values as people who write YAML expect to read them.

use serde_json::Value;
use yew::prelude::*;

const MAX_CHARACTERS: usize = 4000;

/// For reading only: a string is quoted where it could be taken for another type, and not wherever YAML needs it.
fn write(value: &Value, indent: &str, text: &mut String) {
    let inner = format!("{indent}  ");
    let start_line =
        |text: &mut String, index: usize| *text += &if index > 0 { format!("\n{indent}") } else { String::new() };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            for (index, (key, value)) in fields.iter().enumerate() {
                let is_block = value.as_object().is_some_and(|it| !it.is_empty())
                    || value.as_array().is_some_and(|it| !it.is_empty());
                start_line(text, index);
                *text += &if is_block { format!("{key}:\n{inner}") } else { format!("{key}: ") };
                write(value, &inner, text);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                start_line(text, index);
                *text += "- ";
                write(item, &inner, text);
            }
        }
        Value::String(string) if is_plainly_text(string) => *text += &string.replace('\n', &format!("\n{indent}")),
        other => *text += &other.to_string(),
    }
}

fn is_plainly_text(string: &str) -> bool {
    let is_numeric = string.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte));
    (string.contains('\n') || string.trim() == string)
        && !is_numeric
        && !["true", "false", "null", "{}", "[]"].contains(&string)
}

pub fn draw(value: Option<&Value>) -> Html {
    let Some(value) = value else { return html!(<span class="absent">{"not set"}</span>) };
    let mut text = String::new();
    write(value, "", &mut text);
    if let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    html!(<pre>{text}</pre>)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_values_read_as_yaml() {
        let mut text = String::new();
        write(&serde_json::json!({"env": [{"name": "A", "value": "1"}, 2], "none": {}, "text": ""}), "", &mut text);
        assert_eq!(text, "env:\n  - name: A\n    value: \"1\"\n  - 2\nnone: {}\ntext: \"\"");
    }
}
