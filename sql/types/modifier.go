package types

// How PostgreSQL packs modifiers into a typmod, and the largest that it accepts.
const (
	typModBias        = 4
	allIntervalFields = 0x7fff << 16
	scaleMask         = 0x7ff

	maxVarcharLength = 10 << 20
	maxPrecision     = 1000
	maxSecondDigits  = 6
)

// TypMod returns PostgreSQL's type modifier, which is -1 for none.
func (t Type) TypMod() int32 { return t.Mod - 1 }

// MaxLength returns the n of varchar(n).
func (t Type) MaxLength() (int, bool) {
	return int(t.TypMod() - typModBias), t.Kind == KindVarchar && t.Mod != 0
}

// PrecisionAndScale returns the p and s of numeric(p, s).
func (t Type) PrecisionAndScale() (precision, scale int32, ok bool) {
	packed := t.TypMod() - typModBias
	return packed >> 16, packed << 21 >> 21, t.Kind == KindNumeric && t.Mod != 0
}

// SecondDigits returns the p of timestamp(p), timestamptz(p) or interval(p).
func (t Type) SecondDigits() (int, bool) {
	timed := t.Kind == KindTimestamp || t.Kind == KindTimestampTZ || t.Kind == KindInterval
	return int(t.TypMod() & 0xffff), timed && t.Mod != 0
}

func (t Type) withModifiers(mods []int64) (Type, error) {
	var typMod int32
	var err error
	switch t.Kind {
	case KindVarchar:
		typMod, err = varcharTypMod(mods)
	case KindNumeric:
		typMod, err = numericTypMod(mods)
	case KindTimestamp, KindTimestampTZ:
		typMod, err = secondsTypMod(mods)
	case KindInterval:
		typMod, err = secondsTypMod(mods)
		typMod |= allIntervalFields
	default:
		err = Errorf(SyntaxError, `type modifier is not allowed for type "%s"`, t.Elem().InternalName())
	}
	t.Mod = typMod + 1
	return t, err
}

func errModifierCount() error { return Errorf(InvalidParameterValue, "invalid type modifier") }

func varcharTypMod(mods []int64) (int32, error) {
	switch {
	case len(mods) != 1:
		return 0, errModifierCount()
	case mods[0] < 1:
		return 0, Errorf(InvalidParameterValue, "length for type varchar must be at least 1")
	case mods[0] > maxVarcharLength:
		return 0, Errorf(InvalidParameterValue, "length for type varchar cannot exceed %d", maxVarcharLength)
	}
	return int32(mods[0]) + typModBias, nil
}

func numericTypMod(mods []int64) (int32, error) {
	precision, scale := mods[0], int64(0)
	if len(mods) > 1 {
		scale = mods[1]
	}
	switch {
	case len(mods) > 2:
		return 0, Errorf(InvalidParameterValue, "invalid NUMERIC type modifier")
	case precision < 1 || precision > maxPrecision:
		return 0, Errorf(InvalidParameterValue, "NUMERIC precision %d must be between 1 and %d", precision, maxPrecision)
	case scale < -maxPrecision || scale > maxPrecision:
		return 0, Errorf(InvalidParameterValue, "NUMERIC scale %d must be between %d and %d", scale, -maxPrecision, maxPrecision)
	}
	return int32(precision<<16|scale&scaleMask) + typModBias, nil
}

func secondsTypMod(mods []int64) (int32, error) {
	switch {
	case len(mods) != 1:
		return 0, errModifierCount()
	case mods[0] < 0:
		return 0, Errorf(InvalidParameterValue, "precision %d must not be negative", mods[0])
	}
	return int32(min(mods[0], maxSecondDigits)), nil
}

// floatWithBits resolves float(p), where p counts binary digits.
func floatWithBits(t Type, mods []int64) (Type, error) {
	switch {
	case len(mods) != 1:
		return t, errModifierCount()
	case mods[0] < 1:
		return t, Errorf(InvalidParameterValue, "precision for type float must be at least 1 bit")
	case mods[0] > 53:
		return t, Errorf(InvalidParameterValue, "precision for type float must be less than 54 bits")
	case mods[0] <= 24:
		t.Kind = KindFloat4
	}
	return t, nil
}
