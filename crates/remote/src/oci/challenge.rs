//! What a registry asks for when it answers 401.

use std::collections::BTreeMap;

use url::Url;

/// The public registries whose token service has another host name.
const TOKEN_HOSTS: [(&str, &str); 2] =
    [("registry-1.docker.io", "auth.docker.io"), ("registry.gitlab.com", "gitlab.com")];

/// The parameters of a `WWW-Authenticate: Bearer` header.
pub(super) fn bearer(header: &str) -> Option<BTreeMap<String, String>> {
    let challenges = http_auth::parse_challenges(header).ok()?;
    let bearer = challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))?;
    Some(bearer.params.iter().map(|(name, value)| (name.to_ascii_lowercase(), value.to_unescaped())).collect())
}

/// Whether the token service at `realm` is the registry's own. It often has a port of its own.
pub(super) fn is_own_realm(registry: &Url, realm: &Url) -> bool {
    let hosts = (registry.host_str().unwrap_or_default(), realm.host_str().unwrap_or_default());
    let drops_tls = registry.scheme() == "https" && realm.scheme() != "https";
    !drops_tls && (hosts.0 == hosts.1 || TOKEN_HOSTS.contains(&hosts))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_quoted_and_bare_parameters() {
        let found = bearer(r#"bearer Realm="https://a.test/t?x=1", service=a.test,scope="repository:a:pull,push""#);
        let expected = [("realm", "https://a.test/t?x=1"), ("scope", "repository:a:pull,push"), ("service", "a.test")];
        assert_eq!(found, Some(expected.map(|(name, value)| (name.into(), value.into())).into()));
        assert_eq!(bearer(r#"Basic realm="x""#), None);
    }

    #[test]
    fn a_realm_is_trusted_on_the_same_host_with_no_less_tls() {
        let own = |registry, realm| is_own_realm(&Url::parse(registry).unwrap(), &Url::parse(realm).unwrap());
        assert!(own("https://a.test:5000", "https://a.test/token"));
        assert!(own("https://registry-1.docker.io", "https://auth.docker.io/token"));
        assert!(!own("https://a.test", "http://a.test/token"));
        assert!(!own("https://a.test", "https://auth.docker.io/token"));
    }
}
