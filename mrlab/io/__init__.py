"""Bytes: Writables, codecs, SequenceFiles and spill files."""
