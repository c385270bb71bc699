//! How a request reaches a server: through which proxy, and trusting which certificates.

use std::{net::IpAddr, time::Duration};

use ureq::{
    Agent, Proxy,
    tls::{Certificate, RootCerts, TlsConfig},
};
use url::{Host, Url};

use super::origin::variable;

/// This variable does not name a proxy that can be used.
#[derive(Debug, thiserror::Error)]
#[error("{0} does not name a proxy such as http://proxy.example:3128")]
pub struct BadProxy(pub &'static str);

pub fn client(url: &Url, limit: Duration) -> Result<Agent, BadProxy> {
    let proxy = proxy(url, variable)?;
    let mut tls = TlsConfig::builder();
    // Reading the certificates takes a while, and a local server has no need of them.
    if url.scheme() == "https" || proxy.is_some() {
        tls = tls.root_certs(root_certificates());
    }
    let config = Agent::config_builder()
        .http_status_as_error(false)
        .timeout_global(Some(limit))
        .max_redirects(0)
        .proxy(proxy)
        .tls_config(tls.build());
    Ok(config.build().new_agent())
}

/// The platform's certificates, or those of `SSL_CERT_FILE`. A bare container has none, and gets Mozilla's.
fn root_certificates() -> RootCerts {
    let mut certificates = Vec::new();
    for found in rustls_native_certs::load_native_certs().certs {
        certificates.push(Certificate::from_der(&found).to_owned());
    }
    if certificates.is_empty() {
        return RootCerts::WebPki;
    }
    RootCerts::new_with_certs(&certificates)
}

/// Chooses as curl does, except that this machine is always reached directly. ureq would take any scheme's variable.
fn proxy(url: &Url, lookup: impl Fn(&str) -> Option<String>) -> Result<Option<Proxy>, BadProxy> {
    let exceptions = lookup("no_proxy").or_else(|| lookup("NO_PROXY"));
    if is_this_machine(url) || is_excepted(url, &exceptions.unwrap_or_default()) {
        return Ok(None);
    }
    let names = match url.scheme() {
        "https" => ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        _ => ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
    };
    for name in names {
        if let Some(address) = lookup(name) {
            let proxy = Proxy::new(&address).map_err(|_| BadProxy(name))?;
            return Ok(Some(proxy));
        }
    }
    Ok(None)
}

fn is_this_machine(url: &Url) -> bool {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => IpAddr::from(address),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        Some(Host::Domain(name)) => return is_in_domain(name, "localhost"),
        None => return false,
    };
    address.is_loopback() || address.is_unspecified()
}

fn is_excepted(url: &Url, exceptions: &str) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
    exceptions.split(',').map(str::trim).any(|exception| {
        let domain = exception.strip_suffix(&port).unwrap_or(exception);
        let domain = domain.trim_start_matches(['*', '.']).to_lowercase();
        exception == "*" || is_in_domain(host, &domain)
    })
}

fn is_in_domain(host: &str, domain: &str) -> bool {
    let host = host.trim_end_matches('.');
    host == domain || host.ends_with(&format!(".{domain}"))
}

#[cfg(test)]
mod tests {
    use super::proxy;

    #[test]
    fn each_scheme_has_its_own_proxy_and_this_machine_has_none() {
        let lookup = |name: &str| match name {
            "HTTPS_PROXY" => Some("http://secure.test:3128".to_owned()),
            "http_proxy" => Some("plain.test:3128".to_owned()),
            "NO_PROXY" => Some("corp.test, .lab.test,gpu.test:8080".to_owned()),
            _ => None,
        };
        for (address, expected) in [
            ("https://api.test/v1", Some("secure.test")),
            ("http://api.test/v1", Some("plain.test")),
            ("https://notcorp.test", Some("secure.test")),
            ("http://gpu.test", Some("plain.test")),
            ("http://gpu.test:8080", None),
            ("https://llm.corp.test", None),
            ("https://lab.test", None),
            ("http://LOCALHOST:11434", None),
            ("https://models.localhost", None),
            ("http://127.0.0.2", None),
            ("http://0.0.0.0:11434", None),
            ("http://[::1]:8080", None),
        ] {
            let chosen = proxy(&address.parse().unwrap(), lookup).unwrap();
            assert_eq!(chosen.as_ref().map(|it| it.host()), expected, "{address}");
        }
        let only_https = |name: &str| lookup(name).filter(|_| name == "HTTPS_PROXY");
        let chosen = proxy(&"http://api.test".parse().unwrap(), only_https);
        assert!(chosen.unwrap().is_none());
    }
}
