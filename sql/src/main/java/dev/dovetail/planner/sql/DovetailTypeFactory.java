package dev.dovetail.planner.sql;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.dovetail.collect.Each;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelCrossType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rel.type.RelRecordType;
import org.apache.calcite.rel.type.StructKind;
import org.apache.calcite.sql.SqlCollation;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.type.BasicSqlType;
import org.apache.calcite.sql.type.IntervalSqlType;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Makes all text Unicode and of varying length. Calcite pads a value whenever it meets a wider CHAR
 * type, so CHAR(n) is made as VARCHAR(n), and nothing is ever padded.
 */
public final class DovetailTypeFactory extends JavaTypeFactoryImpl {
  private static final int MAX_REPEATED_TYPES = 16;

  /** No precision or scale is this. Either may be the largest int, and a scale the smallest. */
  private static final int NOT_GIVEN = Integer.MIN_VALUE + 1;

  /** Tells the key of a join's type from the other keys that start with a type. */
  private static final int JOINED = 0;

  private final KnownTypes known = new KnownTypes();

  public DovetailTypeFactory() {
    this(DovetailTypeSystem.INSTANCE);
  }

  public DovetailTypeFactory(RelDataTypeSystem typeSystem) {
    super(typeSystem);
  }

  @Override
  public Charset getDefaultCharset() {
    return StandardCharsets.UTF_8;
  }

  /** Calcite would refuse to compare {@code N'a'}, which is Latin-1, with any other text. */
  @Override
  public RelDataType createTypeWithCharsetAndCollation(
      RelDataType type, Charset charset, SqlCollation collation) {
    // To Calcite a literal's collation and a column's make the same type.
    boolean isUnchanged =
        isPlainText(type)
            && (collation == SqlCollation.COERCIBLE || collation == SqlCollation.IMPLICIT);
    return isUnchanged
        ? type
        : super.createTypeWithCharsetAndCollation(type, getDefaultCharset(), collation);
  }

  private boolean isPlainText(RelDataType type) {
    RelDataType plain = known.get(SqlTypeName.VARCHAR, type.getPrecision(), NOT_GIVEN);
    if (plain == null) {
      // A literal's type was made as CHAR, and so is kept under that name.
      plain = known.get(SqlTypeName.CHAR, type.getPrecision(), NOT_GIVEN);
    }
    return plain != null && type == createTypeWithNullability(plain, type.isNullable());
  }

  @Override
  public RelDataType createTypeWithNullability(RelDataType type, boolean nullable) {
    if (type.getClass() != BasicSqlType.class && type.getClass() != IntervalSqlType.class) {
      return super.createTypeWithNullability(type, nullable);
    }
    int variant = nullable ? 1 : 0;
    RelDataType found = known.get(type, variant, NOT_GIVEN);
    return found != null
        ? found
        : known.add(type, variant, NOT_GIVEN, super.createTypeWithNullability(type, nullable));
  }

  @Override
  public RelDataType createSqlType(SqlTypeName name) {
    RelDataType found = known.get(name, NOT_GIVEN, NOT_GIVEN);
    return found != null
        ? found
        : known.add(name, NOT_GIVEN, NOT_GIVEN, super.createSqlType(varying(name)));
  }

  @Override
  public RelDataType createSqlType(SqlTypeName name, int precision) {
    RelDataType found = known.get(name, precision, NOT_GIVEN);
    if (found != null) {
      return found;
    }
    // Calcite would cut the length to its maximum, and then a longer literal to that length.
    boolean tooLong =
        varying(name) == SqlTypeName.VARCHAR && precision > typeSystem.getMaxPrecision(name);
    return known.add(
        name,
        precision,
        NOT_GIVEN,
        super.createSqlType(
            varying(name), tooLong ? RelDataType.PRECISION_NOT_SPECIFIED : precision));
  }

  @Override
  public RelDataType createSqlType(SqlTypeName name, int precision, int scale) {
    if (varying(name) == SqlTypeName.VARCHAR) {
      return createSqlType(name, precision);
    }
    RelDataType found = known.get(name, precision, scale);
    return found != null
        ? found
        : known.add(name, precision, scale, super.createSqlType(name, precision, scale));
  }

  /** Calcite would write the qualifier as SQL. */
  @Override
  public RelDataType createSqlIntervalType(SqlIntervalQualifier qualifier) {
    if (qualifier.timeFrameName != null) {
      return super.createSqlIntervalType(qualifier);
    }
    int digits = qualifier.getStartPrecisionPreservingDefault();
    int fraction =
        qualifier.useDefaultFractionalSecondPrecision()
            ? NOT_GIVEN
            : qualifier.getFractionalSecondPrecision(typeSystem);
    RelDataType found = known.get(qualifier.timeUnitRange, digits, fraction);
    return found != null
        ? found
        : known.add(
            qualifier.timeUnitRange, digits, fraction, super.createSqlIntervalType(qualifier));
  }

  /** For each join of a FROM clause, Calcite would copy and compare all the columns so far. */
  @Override
  public RelDataType createJoinType(RelDataType... sides) {
    if (sides.length != 2 || sides[1] instanceof RelCrossType) {
      return super.createJoinType(sides);
    }
    int right = System.identityHashCode(sides[1]);
    return known.get(sides[0], right, JOINED) instanceof RelCrossType found
            && Util.last(found.getTypes()) == sides[1]
        ? found
        : known.add(sides[0], right, JOINED, super.createJoinType(sides));
  }

  @Override
  protected RelDataType canonize(
      StructKind kind, List<String> names, List<RelDataType> types, boolean nullable) {
    int hash = nullable ? 1 : 0;
    for (int i = 0; i < names.size(); i++) {
      hash = (hash * 31 + names.get(i).hashCode()) * 31 + System.identityHashCode(types.get(i));
    }
    RelDataType found = known.get(kind, hash, names.size());
    return found != null && found.isNullable() == nullable && hasFields(found, names, types)
        ? found
        : known.add(kind, hash, names.size(), super.canonize(kind, names, types, nullable));
  }

  private static boolean hasFields(RelDataType row, List<String> names, List<RelDataType> types) {
    List<RelDataTypeField> fields = row.getFieldList();
    for (int i = 0; i < fields.size(); i++) {
      RelDataTypeField field = fields.get(i);
      if (field.getType() != types.get(i) || !field.getName().equals(names.get(i))) {
        return false;
      }
    }
    return true;
  }

  private static SqlTypeName varying(SqlTypeName name) {
    return name == SqlTypeName.CHAR ? SqlTypeName.VARCHAR : name;
  }

  /**
   * Calcite has no type for a DATE and a TIMESTAMP. Beside a DECIMAL(38,2), such as a sum, it would
   * round every other decimal to cents.
   */
  @Override
  public @Nullable RelDataType leastRestrictive(List<RelDataType> all, SqlTypeMappingRule rule) {
    // A long list of constants has few types, and Calcite makes a new one for each that it meets.
    List<RelDataType> types = all.size() > MAX_REPEATED_TYPES ? atMostTwice(all) : all;
    boolean hasTimestamp = Each.any(types, SqlTypeUtil::isTimestamp);
    RelDataType common =
        super.leastRestrictive(hasTimestamp ? Each.map(types, this::dateAsTimestamp) : types, rule);
    if (common == null
        || typeSystem != DovetailTypeSystem.INSTANCE
        || common.getSqlTypeName() != SqlTypeName.DECIMAL) {
      return common;
    }
    int scale =
        types.stream()
            .filter(SqlTypeUtil::isDecimal)
            .mapToInt(RelDataType::getScale)
            .max()
            .orElse(0);
    if (scale <= common.getScale()) {
      return common;
    }
    RelDataType finer =
        DovetailTypeSystem.decimal(this, common.getPrecision() - common.getScale(), scale);
    return createTypeWithNullability(finer, common.isNullable());
  }

  /** Calcite returns a lone type as it is, which is not always what it makes of two. */
  private static List<RelDataType> atMostTwice(List<RelDataType> types) {
    Multiset<RelDataType> seen = HashMultiset.create();
    return Each.filter(types, type -> seen.add(type, 1) < 2);
  }

  private RelDataType dateAsTimestamp(RelDataType type) {
    return SqlTypeUtil.isDate(type)
        ? createTypeWithNullability(createSqlType(SqlTypeName.TIMESTAMP, 0), type.isNullable())
        : type;
  }

  /** Adapters make their row types with a factory of their own, whose text is Latin-1. */
  @Override
  public RelDataType copyType(RelDataType type) {
    if (type instanceof BasicSqlType && SqlTypeUtil.isCharacter(type)) {
      return createTypeWithNullability(
          createSqlType(SqlTypeName.VARCHAR, type.getPrecision()), type.isNullable());
    }
    if (type.getClass() == RelRecordType.class) {
      RelDataType found = known.get(type, NOT_GIVEN, NOT_GIVEN);
      if (found != null) {
        return found;
      }
      Builder copy = new Builder(this).kind(type.getStructKind()).nullableRecord(type.isNullable());
      for (RelDataTypeField field : type.getFieldList()) {
        copy.add(field.getName(), copyType(field.getType()));
      }
      return known.add(type, NOT_GIVEN, NOT_GIVEN, copy.build());
    }
    return super.copyType(type);
  }
}
