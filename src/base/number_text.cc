/* The project's only C++: double-conversion has no C interface. */
extern "C" {
#include "base/number_text.h"
}

#include <double-conversion/double-conversion.h>

using double_conversion::DoubleToStringConverter;
using double_conversion::StringBuilder;
using double_conversion::StringToDoubleConverter;

namespace {

template <typename Convert> void format(NumberText *out, Convert convert) {
    StringBuilder builder(out->text, NUMBER_TEXT_SIZE);
    convert(DoubleToStringConverter::EcmaScriptConverter(), &builder);
    out->length = builder.position();
    builder.Finalize();
}

template <typename Unit> double parse(const Unit *text, uint32_t length, uint32_t *used) {
    const StringToDoubleConverter converter(StringToDoubleConverter::ALLOW_TRAILING_JUNK, __builtin_nan(""),
                                            __builtin_nan(""), "Infinity", nullptr);
    int count = 0;
    double number = converter.StringToDouble(text, static_cast<int>(length), &count);
    *used = count;
    return number;
}

} // namespace

void number_text_shortest(NumberText *out, double number) {
    format(out, [=](const DoubleToStringConverter &c, StringBuilder *b) { c.ToShortest(number, b); });
}

void number_text_fixed(NumberText *out, double number, int digits) {
    format(out, [=](const DoubleToStringConverter &c, StringBuilder *b) { c.ToFixed(number, digits, b); });
}

void number_text_exponential(NumberText *out, double number, int digits) {
    format(out, [=](const DoubleToStringConverter &c, StringBuilder *b) { c.ToExponential(number, digits, b); });
}

void number_text_precision(NumberText *out, double number, int digits) {
    format(out, [=](const DoubleToStringConverter &c, StringBuilder *b) { c.ToPrecision(number, digits, b); });
}

double number_text_parse_latin1(const uint8_t *text, uint32_t length, uint32_t *used) {
    return parse(reinterpret_cast<const char *>(text), length, used);
}

double number_text_parse_utf16(const uint16_t *text, uint32_t length, uint32_t *used) {
    return parse(text, length, used);
}
