package config

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"go.yaml.in/yaml/v3"
)

// ParseDuration is time.ParseDuration, with whole days too and only above zero.
func ParseDuration(s string) (time.Duration, error) {
	if days, ok := strings.CutSuffix(s, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 32); err == nil {
			s = fmt.Sprintf("%dh", n*24)
		}
	}
	if d, err := time.ParseDuration(s); err == nil && d > 0 {
		return d, nil
	}
	return 0, errors.New("expected a duration such as 30d, 12h or 45m")
}

type duration time.Duration

func (d *duration) UnmarshalYAML(n *yaml.Node) error {
	parsed, err := ParseDuration(n.Value)
	*d = duration(parsed)
	return onLine(n, err)
}

type level string

var levels = map[level]zerolog.Level{
	"debug": zerolog.DebugLevel, "info": zerolog.InfoLevel, "warn": zerolog.WarnLevel, "error": zerolog.ErrorLevel, "off": zerolog.Disabled,
}

func (l *level) UnmarshalYAML(n *yaml.Node) error {
	*l = level(strings.ToLower(n.Value))
	if _, ok := levels[*l]; !ok {
		return onLine(n, errors.New("expected debug, info, warn, error or off"))
	}
	return nil
}

// onLine makes err one of the mistakes that the decoder collects.
func onLine(n *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: %v", n.Line, err)}}
}

// A secret says where an API key is. The configuration file never holds one.
type secret struct {
	File string `yaml:"api_key_file"`
	Env  string `yaml:"api_key_env"`
}

// read returns the key, or nothing if none is named.
func (s secret) read() (string, error) {
	switch {
	case s.File != "" && s.Env != "":
		return "", errors.New("set api_key_file or api_key_env, not both")
	case s.Env != "":
		if key := strings.TrimSpace(os.Getenv(s.Env)); key != "" {
			return key, nil
		}
		return "", fmt.Errorf("the API key's variable %s is not set; a plugin gets only those that plugin.Config.Env names", s.Env)
	case s.File == "":
		return "", nil
	}
	key, err := readText(s.File)
	if err != nil {
		return "", fmt.Errorf("api_key_file: %w", err)
	}
	if key = strings.TrimSpace(key); key == "" {
		return "", fmt.Errorf("api_key_file: %s is empty", s.File)
	}
	return key, nil
}
