package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// variableOf returns the environment variable that stands in for a flag.
func variableOf(flag *pflag.Flag) string {
	return "STREAMSQL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// withEnvironment has each flag of a command that is not given take the value of its variable, unless that is empty.
func withEnvironment(cmd *cobra.Command) *cobra.Command {
	var flags []*pflag.Flag // without --help, which is added later
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		flags, flag.Usage = append(flags, flag), flag.Usage+" [$"+variableOf(flag)+"]"
	})
	cmd.PersistentPreRunE = func(*cobra.Command, []string) error {
		for _, flag := range flags {
			if value := os.Getenv(variableOf(flag)); value != "" && !flag.Changed {
				if err := cmd.Flags().Set(flag.Name, value); err != nil {
					return fmt.Errorf("$%s: %w", variableOf(flag), err)
				}
			}
		}
		return nil
	}
	return cmd
}

// A choice is a flag's value that must be one of a few words.
type choice struct {
	value *string
	words []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.words, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}

// addChoice adds a flag whose default is what value has.
func addChoice(cmd *cobra.Command, value *string, name, usage string, words ...string) {
	cmd.Flags().Var(choice{value, words}, name, usage)
	suggest(cmd, name, words...)
}

// suggest has the shell complete a flag with some values.
func suggest(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func addDirectory(cmd *cobra.Command, path *string, name, standard, usage string) {
	cmd.Flags().StringVar(path, name, standard, usage)
	cobra.CheckErr(cmd.MarkFlagDirname(name))
}

func addFile(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().StringVar(path, name, "", usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)))
}
