package redis

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	redigo "github.com/gomodule/redigo/redis"

	"github.com/parlor/parlor/internal/store"
	"github.com/parlor/parlor/internal/store/remote"
	"github.com/parlor/parlor/internal/store/storetest"
)

func TestContract(t *testing.T) {
	server := startServer(t)
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, server.url()+"?prefix="+t.Name()) })
	storetest.RunBus(t, func(t *testing.T) (a, b store.Store) {
		url := server.url() + "?prefix=" + t.Name()
		return open(t, url), open(t, url)
	})
	url, log := server.url()+"?prefix=[*]", slog.New(slog.DiscardHandler)
	must(t, create(t, open(t, server.url()+"?prefix=*"), "room/another's"))
	storetest.RunSource(t,
		func() (*Store, error) { return Open(t.Context(), url, log) },
		func() (store.Source, error) { return OpenSource(t.Context(), url, log) })
}

func TestSourceOutwaitsTheLeaseOfADeadNode(t *testing.T) {
	server := startServer(t)
	must(t, open(t, server.url()).Close())
	_, err := server.try("ZADD", "parlor:leases", time.Now().Add(remote.Lease).UnixMilli(), "killed")
	must(t, err)
	source, err := OpenSource(t.Context(), server.url(), slog.New(slog.DiscardHandler))
	must(t, err)
	must(t, source.Close())
}

func TestDeletedRecordLeavesNoKey(t *testing.T) {
	server := startServer(t)
	s := open(t, server.url())
	must(t, s.Commit(t.Context(), &store.Change{
		Key: "room/a", To: rev(1), Entry: store.Entry{Data: []byte("entry")},
		Index: &store.Index{Tags: []string{"x", "y"}, Due: 1},
	}))
	must(t, s.Commit(t.Context(), &store.Change{Key: "room/a", From: rev(1)}))
	keys, _ := redigo.Strings(server.try("KEYS", "*"))
	if slices.Sort(keys); !slices.Equal(keys, []string{"parlor:count", "parlor:leases", "parlor:meta"}) {
		t.Fatalf("keys left: %q", keys)
	}
}

func TestPrefixAndDatabaseKeepClustersApart(t *testing.T) {
	server := startServer(t)
	s := open(t, server.url())
	in := listenTo(t, s)
	must(t, s.Bus().Subscribe(t.Context(), "chat"))
	must(t, create(t, s, "room/a"))
	for _, elsewhere := range []string{"/1", "?prefix=other:"} {
		other := open(t, server.url()+elsewhere)
		must(t, create(t, other, "room/a"))
		must(t, other.Bus().Publish(t.Context(), "chat", []byte(elsewhere)))
	}
	must(t, s.Bus().Publish(t.Context(), "chat", []byte("ours")))
	if got := string(in.next(store.Note).Data); got != "ours" {
		t.Fatalf("heard %q", got)
	}
}

func TestPasswords(t *testing.T) {
	server := startServer(t)
	// The first rule is the one in docs/cluster.md.
	server.do("ACL", "SETUSER", "parlor", "on", ">s3cret/#@", "~parlor:*", "&parlor:*", "+@all", "-@dangerous", "+info", "+config|get")
	server.do("ACL", "SETUSER", "mute", "on", ">s3cret", "~*", "resetchannels", "+@all")
	server.do("CONFIG", "SET", "requirepass", "s3cret")
	for _, login := range []string{":s3cret", "s3cret", "default:s3cret", "parlor:s3cret%2F%23%40"} {
		must(t, create(t, open(t, "redis://"+login+"@"+server.addr), "room/"+login))
	}

	for url, want := range map[string]string{
		"redis://ADDR":                             "NOAUTH",
		"redis://:not-s3cret@ADDR":                 "WRONGPASS",
		"redis://mute:s3cret@ADDR":                 "NOPERM",
		"redis://:s3cret@ADDR/99":                  "out of range",
		"redis://:s3cret@ADDR/games":               "database number",
		"redis://:s3cret@ADDR?prefx=a":             `unknown option "prefx"`,
		"valkey://:s3cret@ADDR?ca=ca.pem":          "write valkeys://",
		"redis://:s3cret@ADDR?allow_loss=1":        "allow_loss must be true or false",
		"redis://:s3cret@ADDR?ca=ca.pem":           "rediss://",
		"redis://ADDR?skip_verify=true":            "rediss://",
		"rediss://ADDR?skip_verify":                "true or false",
		"rediss://ADDR?skip_verify=true&ca=ca.pem": "only one",
		"rediss://:s3cret@ADDR?ca=absent":          "absent",
		"redis://:s3cret/x@ADDR":                   "percent-encoded",
		"redis://:s3cret%@ADDR":                    "percent-encoded",
		"redis://s3cret#x@ADDR":                    "percent-encoded",
		"redis://s3cret?x@ADDR":                    "percent-encoded",
		"redis://user:1/s3cret@ADDR":               "percent-encoded",
		"redis://:s3cret":                          "must look like",
	} {
		log, err := logOf(t, strings.Replace(url, "ADDR", server.addr, 1))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(log+err.Error(), "s3cret") {
			t.Errorf("%s: got %v and the log %q, want %q and no password", url, err, log, want)
		}
	}
}

func TestTLS(t *testing.T) {
	cert, key := selfSigned(t)
	server := startServer(t, "--port", "0", "--tls-port", "PORT",
		"--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert)
	url := "rediss://" + server.addr
	must(t, create(t, open(t, url+"?ca="+cert+"&cert="+cert+"&key="+key), "room/a"))
	server.do("CONFIG", "SET", "tls-auth-clients", "no")
	must(t, create(t, open(t, "valkeys://"+server.addr+"?ca="+cert), "room/b"))
	for _, options := range []string{"", "?skip_verify=false"} {
		if _, err := logOf(t, url+options); err == nil || !strings.Contains(err.Error(), "?skip_verify=true") {
			t.Fatalf("with an unknown authority: %v", err)
		}
	}
	if log, err := logOf(t, url+"?skip_verify=true"); err != nil || !strings.Contains(log, "skip_verify is on") {
		t.Fatalf("with skip_verify: %v, and the log %q", err, log)
	}
}

func selfSigned(t *testing.T) (certFile, keyFile string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour),
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	write := func(kind string, der []byte) string {
		file := filepath.Join(t.TempDir(), "pem")
		must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return file
	}
	return write("CERTIFICATE", certDER), write("PRIVATE KEY", keyDER)
}

func TestRefusesToOpen(t *testing.T) {
	server := startServer(t)
	server.do("HSET", "parlor:meta", "format", format+1)
	if _, err := logOf(t, server.url()); err == nil || !strings.Contains(err.Error(), "newer Parlor") {
		t.Errorf("on a newer format: %v", err)
	}
	server.kill()
	if _, err := logOf(t, server.url()); err == nil || !strings.Contains(err.Error(), "cannot use Redis at "+server.addr) {
		t.Errorf("without a server: %v", err)
	}
}

func TestSettingsThatLoseGames(t *testing.T) {
	const noConfig, noInfo = " --rename-command CONFIG hidden", " --rename-command INFO secret"
	for _, test := range []struct{ args, refusal, warning string }{
		{args: "--appendfsync always"},
		{args: "--appendfsync always --maxmemory-policy volatile-lru" + noInfo},
		{args: "--appendfsync everysec", warning: "set appendfsync always"},
		{args: noConfig, warning: "does not show appendfsync"},
		{args: "--appendonly no" + noConfig + noInfo, warning: "does not show its settings"},
		{args: "--maxmemory-policy allkeys-lru" + noConfig, refusal: "set maxmemory-policy noeviction"},
		{args: "--maxmemory-policy allkeys-random" + noInfo, refusal: "set maxmemory-policy noeviction"},
		{args: "--appendonly no" + noConfig, refusal: "set appendonly yes"},
		{args: "--appendonly no" + noInfo, refusal: "set appendonly yes"},
	} {
		server := startServer(t, strings.Fields(test.args)...)
		log, err := logOf(t, server.url())
		if test.refusal != "" {
			if text := fmt.Sprint(err); !strings.Contains(text, test.refusal) || !strings.Contains(text, "allow_loss=true") {
				t.Errorf("with %s, want a refusal with %q, got %v", test.args, test.refusal, err)
			}
			if server.do("HGET", "parlor:meta", "format") != nil {
				t.Errorf("with %s, a node that did not start marked the data", test.args)
			}
			log, err = logOf(t, server.url()+"?allow_loss=true")
		}
		must(t, err)
		if want := test.refusal + test.warning; !strings.Contains(log, want) || strings.Count(log, "level=WARN") != min(len(want), 1) {
			t.Errorf("with %s, want a warning of %q, got %q", test.args, want, log)
		}
	}
}

func TestClusterModeIsNamed(t *testing.T) {
	// The cluster's own port is otherwise 10,000 above the server's, which may be too high.
	spare := listen(t)
	_, port, _ := net.SplitHostPort(spare.Addr().String())
	_ = spare.Close()
	server := startServer(t, "--cluster-enabled", "yes", "--cluster-port", port)
	for range 2 {
		if _, err := logOf(t, server.url()); !strings.Contains(fmt.Sprint(err), "it runs in cluster mode") {
			t.Errorf("got %v", err)
		}
		_, _ = server.try("CLUSTER", "ADDSLOTSRANGE", 0, 16383) // the refusal differs once it has slots
	}
}

func TestRefusalsOfEachVersion(t *testing.T) {
	for reply, want := range map[redigo.Error]bool{
		"READONLY You can't write against a read only replica. script: 3f, on @user_script:20.":                                    true,
		"ERR Error running script (call to f_3f): @user_script:20: @user_script: 20: -READONLY You can't write against a replica.": true,
		"ERR Error running script (call to f_3f): @user_script:20: @user_script: 20: -OOM command not allowed":                     false,
	} {
		if got := refusedWith(reply, "READONLY"); got != want {
			t.Errorf("%q: got %v", reply, got)
		}
	}
}

func TestPollsThatFindNothingSendNothing(t *testing.T) {
	server, ctx := startServer(t), t.Context()
	other := open(t, server.url())
	must(t, other.Commit(ctx, store.Side{Until: 100}.Put("notice/a")))
	s := open(t, server.url())
	server.do("ACL", "SETUSER", "default", "-zrangebyscore", "-hget")
	due, errDue := s.Due(ctx, 99, 10)
	count, errCount := s.Count(ctx, "webhook")
	if len(due)+count != 0 || errDue != nil || errCount != nil {
		t.Fatalf("got %q (%v) and %d (%v)", due, errDue, count, errCount)
	}

	server.do("ACL", "SETUSER", "default", "+@all")
	must(t, other.Commit(ctx, store.Side{Until: 50}.Put("webhook/a")))
	sees := func(s *Store) bool {
		due, _ := s.Due(ctx, 50, 10)
		count, _ := s.Count(ctx, "webhook")
		return len(due) == 1 && count == 1
	}
	if !sees(other) {
		t.Error("a node does not see its own commit")
	}
	eventually(t, "a heartbeat shows another node's commit", func() bool { return sees(s) })
}

func TestLocalIP(t *testing.T) {
	if got := open(t, startServer(t).url()).LocalIP(); got.String() != "127.0.0.1" {
		t.Fatalf("LocalIP = %v", got)
	}
}

func TestClaims(t *testing.T) {
	s := open(t, startServer(t).url())
	claim := func(holder string, ttl time.Duration) string {
		got, err := s.Claim(t.Context(), "name", holder, ttl)
		must(t, err)
		return got
	}
	if first, second := claim("a", time.Hour), claim("b", time.Hour); first != "a" || second != "a" {
		t.Fatalf("the holders were %q and %q", first, second)
	}
	claim("a", time.Millisecond)
	eventually(t, "the claim runs out", func() bool {
		holder, err := s.Holder(t.Context(), "name")
		return err == nil && holder == ""
	})
}
