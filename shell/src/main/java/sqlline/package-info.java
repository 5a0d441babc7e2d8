/**
 * One class in SqlLine's package, which opens what SqlLine keeps package-private. Marking the
 * package for nullness would mark SqlLine's own classes too.
 */
package sqlline;
