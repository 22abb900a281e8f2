package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
)

const defaultPrefix = "parlor:"

var errURL = errors.New("the Redis URL must look like redis://user:password@host:6379/0, " +
	"with any of / ? # % and spaces in the password percent-encoded")

// parseURL reads redis[s]://[[user:]password@]host[:port][/db][?option=value].
// The errors of net/url quote their input, so none is passed on.
func parseURL(raw string) (server endpoint, prefix string, err error) {
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "redis" && u.Scheme != "rediss" || u.Hostname() == "" {
		return endpoint{}, "", errURL
	}
	// A stray @ means that part of a password was taken for something else.
	if u.Fragment != "" || strings.Contains(u.Path+u.RawQuery, "@") {
		return endpoint{}, "", errURL
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return endpoint{}, "", errURL
	}

	server.addr = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "6379"))
	if password, ok := u.User.Password(); ok {
		server.user, server.password = u.User.Username(), password
	} else {
		server.password = u.User.Username() // as redis-cli reads it
	}
	if server.db, err = strconv.Atoi(cmp.Or(strings.Trim(u.Path, "/"), "0")); err != nil || server.db < 0 {
		return endpoint{}, "", errors.New("the Redis URL's path must be a database number, such as /0")
	}
	for name := range query {
		switch name {
		case "prefix":
		case "ca", "cert", "key", "skip_verify":
			if u.Scheme != "rediss" {
				return endpoint{}, "", fmt.Errorf("the Redis URL's option %q needs TLS: write rediss://", name)
			}
		default:
			return endpoint{}, "", fmt.Errorf("the Redis URL has the unknown option %q; there are prefix, ca, cert, key and skip_verify", name)
		}
	}
	if u.Scheme == "rediss" {
		if server.tls, err = tlsConfig(u.Hostname(), query); err != nil {
			return endpoint{}, "", err
		}
	}
	return server, cmp.Or(query.Get("prefix"), defaultPrefix), nil
}

func tlsConfig(host string, query url.Values) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	switch skip := query.Get("skip_verify"); {
	case !query.Has("skip_verify") || skip == "false":
	case skip != "true":
		return nil, errors.New("the Redis URL's skip_verify must be true or false")
	case query.Has("ca"):
		return nil, errors.New("the Redis URL's skip_verify would ignore its ca: give only one of them")
	default:
		config.InsecureSkipVerify = true
	}
	if query.Has("ca") {
		pem, err := os.ReadFile(query.Get("ca"))
		if err != nil {
			return nil, fmt.Errorf("the Redis URL's ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("the Redis URL's ca: %s holds no PEM certificate", query.Get("ca"))
		}
	}
	if query.Has("cert") || query.Has("key") {
		pair, err := tls.LoadX509KeyPair(query.Get("cert"), query.Get("key"))
		if err != nil {
			return nil, fmt.Errorf("the Redis URL's cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
