//! Downloads, against a server on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use skewstream_io::datasets::Dataset;

const ABC: Dataset = Dataset {
    name: "abc",
    credit: "The first test vector of FIPS 180",
    file: "abc.csv",
    address: "its home",
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
};

/// The address of a server that answers once.
fn serve(status: &'static str, body: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/abc.csv", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        BufReader::new(&socket).lines().map_while(Result::ok).find(String::is_empty);
        write!(socket, "HTTP/1.1 {status}\r\nContent-Length: 3\r\n\r\n{body}").unwrap();
    });
    address
}

#[test]
fn a_file_is_downloaded_once_and_again_if_it_is_damaged() {
    let (cache, address) = (tempfile::tempdir().unwrap(), serve("200 OK", "abc"));
    let path = ABC.fetch(&address, cache.path()).unwrap();
    assert_eq!(ABC.fetch(&address, cache.path()).unwrap(), path);
    std::fs::write(&path, "abd").unwrap();
    ABC.fetch(&serve("200 OK", "abc"), cache.path()).unwrap();
    assert_eq!(std::fs::read(path).unwrap(), b"abc");
}

#[test]
fn a_failed_download_keeps_nothing_and_says_what_to_put_where() {
    for (status, body) in [("200 OK", "abd"), ("200 OK", "ab"), ("404 Not Found", "abc")] {
        let cache = tempfile::tempdir().unwrap();
        let message = ABC.fetch(&serve(status, body), cache.path()).unwrap_err().to_string();
        assert!(message.contains(&format!("Get its home and save it as abc.csv in {}", cache.path().display())));
        assert_eq!(cache.path().read_dir().unwrap().count(), 0);
    }
}
